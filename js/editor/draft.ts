import { useRef, useState } from "preact/hooks";
import type { MembershipEditorActions, SetState, VariableState } from "../generated/protocol";
import { useCoalescedRequests } from "../shared/gestures";
import { useActions } from "../shared/widget";

type SetChanges = Parameters<MembershipEditorActions["commit_sets"]>[0];

/** Key presses within this interval are merged into one history step. */
const COMMIT_DELAY_MS = 400;

/**
 * Hold the uncommitted sets of the gesture in progress. The browser renders the draft immediately
 * and Python scores it as a preview; `commit` turns it into an edit.
 */
export function useSetsDraft(variable: VariableState) {
  const dispatch = useActions<MembershipEditorActions>();
  const previewRequests = useCoalescedRequests();
  const draft = useRef<{ sets: SetState[]; changes: SetChanges; submitted?: boolean }>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const [, forceRender] = useState<object>();
  const committedSets = variable.sets.map((set) => set.shape);
  // Another view may add or remove a set in the middle of a gesture.
  const getSets = () =>
    draft.current?.sets.length === committedSets.length ? draft.current.sets : committedSets;

  function getChanges(sets: SetState[], activeIndex: number): SetChanges {
    const changedIndices = [...sets.keys()]
      .filter((i) => sets[i] !== committedSets[i])
      // Python describes the history step by the first set, so sort the active set first.
      .sort((a, b) => +(b === activeIndex) - +(a === activeIndex));
    return {
      variable: variable.name,
      sets: changedIndices.map((i) => [variable.sets[i].name, sets[i]]),
    };
  }
  function clearDraft() {
    draft.current = null;
    forceRender({});
  }
  async function commit() {
    clearTimeout(timer.current);
    const submittedDraft = draft.current;
    if (!submittedDraft || submittedDraft.submitted) return;
    submittedDraft.submitted = true;
    previewRequests.cancel();
    await dispatch("commit_sets", submittedDraft.changes);
    if (draft.current === submittedDraft) clearDraft();
  }
  return {
    getSets,
    commit,
    /** Render `sets` and request their score. */
    previewSets(sets: SetState[], activeIndex: number) {
      clearTimeout(timer.current);
      const changes = getChanges(sets, activeIndex);
      draft.current = { sets, changes };
      forceRender({});
      previewRequests.send(() => dispatch("preview_sets", changes));
    },
    /** Commit `sets` without rendering them first, since typed values may be invalid. */
    commitSets: (sets: SetState[], activeIndex: number) =>
      dispatch("commit_sets", getChanges(sets, activeIndex)),
    scheduleCommit() {
      timer.current = setTimeout(commit, COMMIT_DELAY_MS);
    },
    cancel() {
      previewRequests.cancel();
      clearDraft();
      dispatch("cancel_preview");
    },
  };
}

export type SetsDraft = ReturnType<typeof useSetsDraft>;
