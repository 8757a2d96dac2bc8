// The form that adds a rule for every combination of the chosen variables' sets.

import { useState } from "preact/hooks";
import type { GridOptions, GridVariable, RuleTableActions } from "../generated/protocol";
import { Checkbox, Select } from "../shared/controls";
import { formatCount } from "../shared/format";
import { useActions } from "../shared/widget";

export function CombinationsForm(props: { options: GridOptions; onClose: () => void }) {
  const { targets, max_rule_count } = props.options;
  const dispatch = useActions<RuleTableActions>();
  const [targetIndex, setTargetIndex] = useState(0);
  const [overrides, setOverrides] = useState(new Map<string, boolean>());
  const { outputs, variables } = targets[targetIndex] ?? targets[0];
  const isChosen = ({ name, is_default }: GridVariable) => overrides.get(name) ?? is_default;
  const chosen = variables.filter(isChosen);
  const ruleCount = chosen.reduce((product, { set_count }) => product * set_count, 1);
  const isOverLimit = ruleCount > max_rule_count;
  async function generateRules() {
    const { ok } = await dispatch("generate_rules", {
      variables: chosen.map(({ name }) => name),
      outputs,
    });
    if (ok) props.onClose();
  }
  return (
    <fieldset class="fw-card fw-stack fw-form" aria-label="All combinations">
      <div class="fw-row">
        Combine the sets of
        {variables.map((variable) => (
          <Checkbox
            key={variable.name}
            checked={isChosen(variable)}
            onChange={(checked) => setOverrides(new Map(overrides).set(variable.name, checked))}
          >
            {variable.name} ({variable.set_count})
          </Checkbox>
        ))}
        {targets.length > 1 && (
          <>
            for
            <Select
              label="Output of the new rules"
              value={String(targetIndex)}
              options={targets.map(
                ({ outputs }, i) =>
                  [String(i), outputs.length > 1 ? "all outputs" : outputs[0]] as const,
              )}
              onChange={(index) => {
                setTargetIndex(+index);
                setOverrides(new Map());
              }}
            />
          </>
        )}
      </div>
      <div class="fw-row">
        <button
          type="button"
          class="fw-primary"
          data-once
          disabled={isOverLimit || !chosen.length}
          onClick={generateRules}
        >
          Generate rules
        </button>
        <button type="button" onClick={props.onClose}>
          Cancel
        </button>
        <span role="status" class={isOverLimit ? "fw-danger" : "fw-muted"}>
          {isOverLimit
            ? `That exceeds the limit of ${formatCount(max_rule_count, "combination")}. Choose fewer inputs.`
            : chosen.length
              ? `${formatCount(ruleCount, "combination")}. Those that have a rule keep it.`
              : "Choose an input that has sets of its own."}
        </span>
      </div>
    </fieldset>
  );
}
