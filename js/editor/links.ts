// Which knots of neighbouring sets move together.
import type { SetState } from "../generated/protocol";
import { getHandles, type Handle, isFlipped, isValid } from "./handles";

export interface Partition {
  sets: SetState[];
  locked: boolean[];
  /** Whether the knots of sets that hand over to each other move together. */
  linked: boolean;
  range: [number, number];
}

interface LinkedKnot {
  set: number;
  handle: Handle;
}

/** A side of a set, between two adjacent knots, from degree 0 at `foot` to its peak at `top`. */
interface Edge {
  foot: Handle;
  top: Handle;
  isRising: boolean;
}

export const isLowerBoundName = (name: string) => name.startsWith("lower ");

/** Return the knots of a type-1 set, or of the upper bound of a type-2 set. */
const getOutlineKnots = (set: SetState) =>
  getHandles(set).filter(({ isKnot, name }) => isKnot && !isLowerBoundName(name));

const isCoincident = (a: number, b: number, [low, high]: [number, number]) =>
  Math.abs(a - b) <= 1e-9 * (high - low);

function getEdges(set: SetState): Edge[] {
  const knots = getOutlineKnots(set);
  const peak = Math.max(...knots.map(({ y }) => y));
  return knots.slice(1).flatMap((second, i) => {
    const [left, right] = knots[i].x <= second.x ? [knots[i], second] : [second, knots[i]];
    const isRising = left.y < right.y;
    const [foot, top] = isRising ? [left, right] : [right, left];
    return foot.y === 0 && top.y === peak && peak > 0 ? [{ foot, top, isRising }] : [];
  });
}

/**
 * Return the knots of other, unlocked sets that move with the knot `name` of the set at `index`.
 * Two sets hand over where one falls over exactly the interval on which the other rises.
 */
function findLinkedKnots(partition: Partition, index: number, name: string): LinkedKnot[] {
  const { sets, locked, linked, range } = partition;
  const start = getOutlineKnots(sets[index]).find((knot) => knot.name === name);
  if (!linked || !start) return [];
  const edges = sets.flatMap((shape, set) =>
    locked[set] ? [] : getEdges(shape).map((edge) => ({ ...edge, set })),
  );
  const knots: LinkedKnot[] = [{ set: index, handle: start }];
  // The loop visits the knots that it appends, since a peak also belongs to the next handover.
  for (const knot of knots) {
    for (const edge of edges.filter(({ set }) => set === knot.set)) {
      const isFoot = edge.foot.name === knot.handle.name;
      if (!isFoot && edge.top.name !== knot.handle.name) continue;
      for (const { set, foot, top, isRising } of edges) {
        const isHandover =
          isRising !== edge.isRising &&
          isCoincident(foot.x, edge.top.x, range) &&
          isCoincident(top.x, edge.foot.x, range);
        const handle = isFoot ? top : foot;
        const isNew = !knots.some(
          (other) => other.set === set && other.handle.name === handle.name,
        );
        if (isHandover && isNew && set !== index && set !== knot.set) knots.push({ set, handle });
      }
    }
  }
  return knots.slice(1);
}

/** Return the other sets that move with the knot `name`, or with the whole set at `index`. */
export function findLinkedSets(partition: Partition, index: number, name?: string) {
  const names = name ? [name] : getOutlineKnots(partition.sets[index]).map((knot) => knot.name);
  const knots = names.flatMap((knotName) => findLinkedKnots(partition, index, knotName));
  return [...new Set(knots.map(({ set }) => set))].sort((a, b) => a - b);
}

type KnotMove = [handle: Handle, x: number];

/**
 * Move knots of `set`. If that is invalid, the knots at the same x follow: those of the other
 * type-2 bound, and with `carriesVerticalEdges` those of the same bound too.
 */
export function moveKnots(set: SetState, moves: KnotMove[], carriesVerticalEdges = false) {
  const applyMoves = (pairs: KnotMove[]) =>
    pairs.reduce((current, [{ move, y }, x]) => move(current, x, y), set);
  const moved = applyMoves(moves);
  if (isValid(moved)) return moved;
  const coincidentMoves = moves.flatMap(([{ name, x: oldX }, x]) =>
    getHandles(set)
      .filter((other) => other.isKnot && other.x === oldX)
      .filter(
        (other) => carriesVerticalEdges || isLowerBoundName(other.name) !== isLowerBoundName(name),
      )
      .map((other): KnotMove => [other, x]),
  );
  const movedTogether = applyMoves([...moves, ...coincidentMoves]);
  return isValid(movedTogether) ? movedTogether : moved;
}

/** Return the sets with `edited` at `index`, and the knots linked to its changed ones moved. */
export function moveLinkedKnots(partition: Partition, index: number, edited: SetState) {
  const [before, after] = [partition.sets[index], edited].map(getOutlineKnots);
  const moves = partition.sets.map((): KnotMove[] => []);
  for (const [i, { name, x }] of before.length === after.length ? before.entries() : []) {
    if (after[i].x === x) continue;
    for (const { set, handle } of findLinkedKnots(partition, index, name))
      moves[set].push([handle, after[i].x]);
  }
  return partition.sets.map((set, i) => {
    if (i === index) return edited;
    return moves[i].length ? moveKnots(set, moves[i], true) : set;
  });
}

/** Whether a set may become `after` as the result of a drag or a link. */
export const isAllowedMove = (before: SetState, after: SetState) =>
  after === before || (isValid(after) && !isFlipped(before, after));
