// The form that edits one rule, with menus or as text.

import { useEffect, useRef } from "preact/hooks";
import type { RuleParts, RuleTableActions } from "../generated/protocol";
import { truncateText } from "../shared/format";
import { useActions } from "../shared/widget";
import { getExpectedText, hasConflict, type RuleDraft } from "./drafts";
import { RulePartsEditor } from "./menus";

interface RuleFormProps {
  draft: RuleDraft;
  onChange: (changes: Partial<RuleDraft>) => void;
  onClose: () => void;
}

export function RuleForm({ draft, onChange, onClose }: RuleFormProps) {
  const { latest, deleted, edit, shouldFocus } = draft;
  const dispatch = useActions<RuleTableActions>();
  const fieldsetRef = useRef<HTMLFieldSetElement>(null);
  useEffect(() => {
    if (!shouldFocus) return;
    fieldsetRef.current?.querySelector<HTMLElement>("select, textarea")?.focus();
    onChange({ shouldFocus: false });
  }, [shouldFocus]);

  const name = deleted ? null : draft.name;
  const conflicted = hasConflict(draft);
  const base = edit && conflicted ? edit.base : latest;
  const rule = edit?.rule ?? (latest.menus && !draft.isTextMode ? latest.menus.parts : latest.text);
  const ruleOptions = (latest.menus ?? edit?.base.menus)?.options;

  function updateRule(rule: RuleParts | string, changes: Partial<RuleDraft> = {}) {
    const isUnchanged = rule === latest.text && !deleted;
    onChange({ edit: isUnchanged ? undefined : { rule, base }, ...changes });
  }
  async function saveRule(expectedVersion = base) {
    if (!edit && name !== null) return onClose();
    const { ok } = await dispatch("save_rule", {
      name,
      rule,
      expected_text: getExpectedText(rule, expectedVersion),
    });
    if (ok) onClose();
  }
  async function switchToTextMode(parts: RuleParts) {
    const modeChanges = { isTextMode: true, shouldFocus: true };
    if (!edit) return onChange(modeChanges);
    const { ok, result } = await dispatch("format_rule", { name, parts });
    if (ok) updateRule(result, modeChanges);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") onClose();
    if (event.key === "Enter" && (event.target as Element).matches("textarea")) {
      event.preventDefault();
      saveRule();
    }
  }
  return (
    <fieldset
      ref={fieldsetRef}
      class="fw-card fw-stack fw-form"
      aria-label="Rule"
      onKeyDown={onKeyDown}
    >
      {typeof rule === "string" ? (
        <textarea
          aria-label="Rule text"
          rows={3}
          spellcheck={false}
          placeholder="IF input IS set AND … THEN output IS set"
          value={rule}
          onInput={(event) => updateRule(event.currentTarget.value, { isTextMode: true })}
        />
      ) : (
        ruleOptions && (
          <RulePartsEditor parts={rule} ruleOptions={ruleOptions} onChange={updateRule} />
        )
      )}
      <div class="fw-row">
        <button type="button" class="fw-primary" data-once onClick={() => saveRule()}>
          Save rule
        </button>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        {typeof rule !== "string" && (
          <button type="button" class="fw-align-end" onClick={() => switchToTextMode(rule)}>
            Type it instead
          </button>
        )}
      </div>
      {deleted && (
        <p role="status">{draft.name} has been deleted. Saving adds this as a new rule.</p>
      )}
      {conflicted && (
        <div class="fw-stack fw-conflict" role="status">
          <b>{name} has changed since you began. It is now:</b>
          <pre>{truncateText(latest.text, 400)}</pre>
          <div class="fw-row">
            <button type="button" data-once onClick={() => saveRule(latest)}>
              Replace it with mine
            </button>
            <button type="button" onClick={() => onChange({ edit: undefined, shouldFocus: true })}>
              Discard mine
            </button>
          </div>
        </div>
      )}
    </fieldset>
  );
}
