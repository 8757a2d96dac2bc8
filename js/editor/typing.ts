// Applies typed parameters, which may pass through invalid combinations on the way to a valid set.
import { useState } from "preact/hooks";
import type { SetState } from "../generated/protocol";
import { getKnots } from "../shared/shapes";
import type { SetsDraft } from "./draft";
import { getHandles, isValid } from "./handles";
import {
  isAllowedMove,
  isLowerBoundName,
  moveKnots,
  moveLinkedKnots,
  type Partition,
} from "./links";

/** Return the constraint between parameters that the invalid `set` violates. */
function describeConstraint(set: SetState): string {
  if ("upper" in set) {
    const invalidBound = [set.upper, set.lower].find((bound) => !isValid(bound));
    return invalidBound ? describeConstraint(invalidBound) : "the lower bound is within the upper";
  }
  if ("shape" in set) return describeConstraint(set.shape);
  if (set.kind === "pishape") return "a ≤ b and c ≤ d";
  if (/ramp|concave/.test(set.kind)) return "the two values differ";
  return ["a", "b", "c", "d"].slice(0, getKnots(set).length).join(" ≤ ");
}

/** Hold the typed parameters of the selected set until they form a valid set, then commit them. */
export function useTypedShape(options: {
  draft: SetsDraft;
  getPartition: () => Partition;
  selected: number;
}) {
  const { draft, getPartition, selected } = options;
  const [pending, setPending] = useState<{ key: string; shape: SetState }>();
  // Typed values belong to one state of one set. A drag, an undo or a selection discards them.
  const key = JSON.stringify([selected, draft.getSets()[selected]]);
  if (pending && pending.key !== key) setPending(undefined);
  const pendingShape = pending?.key === key ? pending.shape : undefined;

  /** `typed` is the displayed shape with the parameter `name` set to `value`. */
  function commitTypedValue(typed: SetState, name?: string, value?: number) {
    const partition = getPartition();
    const displayed = pendingShape ?? partition.sets[selected];
    const handle = getHandles(displayed).find(
      (candidate) =>
        candidate.isKnot &&
        (candidate.name === name || (candidate.name === "center" && name?.endsWith("er center"))),
    );
    // Python rejects text that is no number, and a value that no other parameter could make valid.
    if (typeof value !== "number" && name !== undefined)
      return draft.commitSets(partition.sets.with(selected, typed), selected);
    const edited = handle ? moveKnots(displayed, [[handle, value as number]]) : typed;
    const isCrossing = "upper" in edited && isValid(edited.lower) && isValid(edited.upper);
    if (!isValid(edited) && (handle || isCrossing)) return setPending({ key, shape: edited });
    setPending(undefined);
    const linked =
      partition.linked && !!handle && (!!pendingShape || !isLowerBoundName(handle.name));
    // A neighbour that cannot follow keeps its shape.
    const sets = moveLinkedKnots({ ...partition, linked }, selected, edited).map((set, i) =>
      i === selected || isAllowedMove(partition.sets[i], set) ? set : partition.sets[i],
    );
    return draft.commitSets(sets, selected);
  }
  return {
    pendingShape,
    constraint: pendingShape && describeConstraint(pendingShape),
    commitTypedValue,
    discard: () => setPending(undefined),
  };
}
