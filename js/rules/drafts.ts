// State of the open rule forms. It is held by the table, since a form unmounts with its row.

import { useEffect, useState } from "preact/hooks";
import type { RuleFormState, RuleParts, RuleTableActions } from "../generated/protocol";
import { useActions } from "../shared/widget";

export interface RuleDraft {
  /** Null for a new rule. */
  name: string | null;
  /** The current version of the rule, or its last version if `deleted`. */
  latest: RuleFormState;
  deleted?: boolean;
  /** The user's unsaved edit and its base version. If absent, the form displays `latest`. */
  edit?: { rule: RuleParts | string; base: RuleFormState };
  isTextMode?: boolean;
  shouldFocus?: boolean;
}

/** Return the text that saving `rule` would overwrite. `menu_text` omits weight and enabled. */
export const getExpectedText = (rule: RuleParts | string, { text, menu_text }: RuleFormState) =>
  typeof rule === "string" ? text : menu_text;

/** Whether the rule has changed since the edit's base version, so that saving would revert it. */
export const hasConflict = ({ name, latest, deleted, edit }: RuleDraft) =>
  name !== null &&
  !deleted &&
  !!edit &&
  getExpectedText(edit.rule, edit.base) !== getExpectedText(edit.rule, latest);

/** `revision` changes with the system. */
export function useRuleDrafts(revision: number) {
  const dispatch = useActions<RuleTableActions>();
  const [drafts, setDrafts] = useState<RuleDraft[]>([]);
  const updateDraft = (name: string | null, changes: Partial<RuleDraft>) =>
    setDrafts((current) =>
      current.map((draft) => (draft.name === name ? { ...draft, ...changes } : draft)),
    );
  const closeDraft = (name: string | null) =>
    setDrafts((current) => current.filter((draft) => draft.name !== name));

  /** Open a form, and close the other forms that have no unsaved edit. */
  async function openDraft(name: string | null) {
    const { ok, result: latest } = await dispatch("get_rule_form", { name });
    if (!ok) return;
    setDrafts((current) => [
      ...current.filter((draft) => draft.edit && draft.name !== name),
      { ...current.find((draft) => draft.name === name), name, latest, shouldFocus: true },
    ]);
  }

  async function refreshDraft({ name }: RuleDraft) {
    const { ok, result: latest } = await dispatch("find_rule_form", { name });
    if (!ok) return;
    updateDraft(name, latest ? { latest, deleted: false } : { deleted: true });
    setDrafts((current) => current.filter((draft) => draft.edit || !draft.deleted));
  }
  useEffect(() => drafts.forEach(refreshDraft), [revision]);

  return { drafts, openDraft, updateDraft, closeDraft };
}
