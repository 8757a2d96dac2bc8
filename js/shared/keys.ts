// The meaning of the arrow keys on sliders and handles.

/** The [x, y] direction of each arrow key, with y pointing up. */
const ARROW_DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
};

/** Return the [x, y] direction of an arrow key, or undefined for another key. */
export const getArrowDirection = (key: string): [number, number] | undefined =>
  ARROW_DIRECTIONS[key];

/** Return 1 for the right and up arrows, -1 for the left and down arrows, and otherwise 0. */
export function getArrowSign(key: string) {
  const [x, y] = getArrowDirection(key) ?? [0, 0];
  return x + y;
}
