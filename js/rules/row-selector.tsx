// Controls that select the row, or enter the input values, that the rule table explains.
import type { ExplainedInput, RowNavigation, RuleTableActions } from "../generated/protocol";
import { IconButton, Select, TextField } from "../shared/controls";
import { formatCount, formatInteger, formatUnitSuffix } from "../shared/format";
import { ValueField } from "../shared/value-field";
import { Waterfall } from "../shared/waterfall";
import { useActions } from "../shared/widget";

export function RowSelector({
  explanation,
  navigation,
}: {
  explanation: ExplainedInput | null;
  navigation: RowNavigation | null;
}) {
  const dispatch = useActions<RuleTableActions>();
  const row = explanation?.row ?? null;
  return (
    <>
      <div class="fw-row" hidden={!!explanation && !navigation}>
        <span class="fw-muted">Explain</span>
        {navigation && (
          <span class="fw-pager">
            <TextField
              label="Row number"
              placeholder="row"
              size={4}
              autoWidth
              value={explanation?.row_label ?? ""}
              onCommit={(label) =>
                label.trim() ? dispatch("select_row_by_label", { label }) : dispatch("select_row")
              }
            />
            <IconButton
              icon="previous"
              label="Previous row"
              disabled={!row}
              onClick={() => dispatch("select_row", { row: (row ?? 1) - 1 })}
            />
            <IconButton
              icon="next"
              label="Next row"
              disabled={row === navigation.row_count - 1}
              onClick={() => dispatch("select_row", { row: (row ?? -1) + 1 })}
            />
          </span>
        )}
        {navigation?.group_counts.map(([group, rowCount]) => (
          <button
            key={group}
            type="button"
            title="Go to the next such row"
            disabled={rowCount === 0}
            onClick={() => dispatch("select_next_row", { group })}
          >
            {rowCount === null ? `Next ${group}` : `${formatInteger(rowCount)} ${group}`}
          </button>
        ))}
        {!explanation && (
          <button type="button" onClick={() => dispatch("select_input", { values: {} })}>
            Type an input
          </button>
        )}
      </div>
      {explanation && (
        <div class="fw-card fw-stack fw-selected-row">
          <div class="fw-explanation-header">
            <p role="status">
              <ExplanationSentence {...explanation} />
            </p>
            <IconButton
              icon="close"
              label="Stop explaining"
              onClick={() => dispatch("select_row")}
            />
          </div>
          {explanation.waterfall && <Waterfall {...explanation.waterfall} />}
          <div class="fw-row fw-inputs">
            {explanation.inputs.map(({ name, value, levels, range, unit }) => {
              const commitValue = (newValue: unknown) =>
                dispatch("select_input", { values: { [name]: newValue === "" ? null : newValue } });
              return (
                <div key={name}>
                  <div class="fw-muted">{name + formatUnitSuffix(unit)}</div>
                  {levels ? (
                    <Select
                      label={name}
                      value={String(value ?? "")}
                      options={[...levels, ["", "(missing)"]]}
                      onChange={commitValue}
                    />
                  ) : (
                    <ValueField
                      unit={unit}
                      placeholder="missing"
                      label={name}
                      value={value as number}
                      range={range}
                      onCommit={commitValue}
                    />
                  )}
                </div>
              );
            })}
            {explanation.hidden_input_count > 0 && (
              <span class="fw-muted">
                and {formatCount(explanation.hidden_input_count, "more input")}
              </span>
            )}
          </div>
        </div>
      )}
    </>
  );
}

export function ExplanationSentence({
  row_label,
  sentence,
  actual,
  misclassified,
}: ExplainedInput) {
  return (
    <>
      <b>{row_label === null ? "Typed input." : `Row ${row_label}.`}</b> {sentence}{" "}
      {actual !== null && (
        <span class={misclassified ? "fw-danger" : "fw-muted"}>Actual: {actual}.</span>
      )}
    </>
  );
}
