/** Restrict `value` to the interval [low, high]. */
export const clamp = (value: number, [low, high]: number[] = [0, 1]) =>
  Math.min(high, Math.max(low, value));

/** Round to 14 significant digits, which removes floating-point error from decimal sums. */
export const roundFloatError = (value: number) => +value.toPrecision(14);
