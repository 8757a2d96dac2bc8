import { useState } from "preact/hooks";
import type { HistoryActions, HistoryState } from "../generated/protocol";
import { Pager, Select, TextField } from "../shared/controls";
import { formatCount } from "../shared/format";
import { describeRecovery, formatScore, ScoreChange } from "../shared/strip";
import { ChildWidget, defineWidget, useActions } from "../shared/widget";
import { SourcePanel } from "./source";
import css from "./style.css";

function StepComparisonPanel({
  comparison,
  metric,
  pagination: { total },
  current_index,
}: HistoryState) {
  const dispatch = useActions<HistoryActions>();
  const [selection, setSelection] = useState<{ first?: number; second?: number }>({});
  const { first, second } = {
    first: comparison?.first ?? 0,
    second: comparison?.second ?? current_index,
    ...selection,
  };
  const steps = Array.from({ length: total }, (_, i) => [String(i), `step ${i}`] as const);
  function selectSteps(change: typeof selection) {
    setSelection({ ...selection, ...change });
    if (comparison) dispatch("compare_steps", { first, second, ...change });
  }
  return (
    <>
      <div class="fw-row">
        <button
          type="button"
          aria-pressed={!!comparison}
          onClick={() =>
            comparison ? dispatch("close_comparison") : dispatch("compare_steps", { first, second })
          }
        >
          Compare
        </button>
        <Select
          label="First step"
          value={String(first)}
          options={steps}
          onChange={(value) => selectSteps({ first: +value })}
        />
        with
        <Select
          label="Second step"
          value={String(second)}
          options={steps}
          onChange={(value) => selectSteps({ second: +value })}
        />
      </div>
      {comparison && (
        <div class="fw-card fw-comparison">
          <p>
            <b>{formatCount(comparison.differences.length, "difference")}</b>
            {comparison.changed_row_count !== null &&
              ` · ${formatCount(comparison.changed_row_count, "row")} changed`}
            {metric &&
              ` · ${metric.name} ${comparison.scores.map((value) => formatScore(metric, value)).join(" → ")}`}
          </p>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable list must take the focus */}
          <ul tabIndex={0} aria-label="Differences">
            {comparison.differences.map((line, i) => (
              <li key={i}>{line}</li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

function RecoveryList({ recoveries }: HistoryState) {
  const dispatch = useActions<HistoryActions>();
  if (!recoveries.length) return null;
  return (
    <details class="fw-recoveries">
      <summary>Edits from other views ({recoveries.length})</summary>
      {recoveries.map((recovery) => (
        <div key={recovery.filename} class="fw-row">
          <button
            type="button"
            aria-label={`Restore ${describeRecovery(recovery)}`}
            onClick={() => dispatch("restore_recovery", { filename: recovery.filename })}
          >
            Restore
          </button>
          <span>
            {describeRecovery(recovery)}. <span class="fw-muted">{recovery.last_edit}</span>
          </span>
        </div>
      ))}
    </details>
  );
}

function History(state: HistoryState) {
  const { steps, current_index, metric, pagination } = state;
  const dispatch = useActions<HistoryActions>();
  return (
    <div class="fw-stack fw-history">
      <div class="fw-row">
        <span class="fw-title">History</span>
        <span class="fw-align-end">
          <Pager
            {...pagination}
            noun="step"
            onPageChange={(page) => dispatch("set_page", { page })}
          />
        </span>
        {state.files && <ChildWidget reference={state.files} />}
      </div>
      <table>
        <thead>
          <tr>
            <th class="fw-number">Step</th>
            <th class="fw-edit">Edit (click to go there)</th>
            {metric && (
              <th colSpan={2} style={{ whiteSpace: "nowrap" }}>
                {metric.name}
              </th>
            )}
            <th>Note</th>
          </tr>
        </thead>
        <tbody>
          {steps.map(({ index, description, note, ...step }) => (
            <tr key={index} aria-current={index === current_index} data-undone={!step.is_applied}>
              <td class="fw-number fw-muted">{index}</td>
              <td class="fw-edit">
                <button
                  type="button"
                  class="fw-borderless"
                  onClick={() => dispatch("jump_to_step", { index })}
                >
                  {description}
                </button>
                {step.parent !== null && step.parent !== index - 1 && (
                  <span class="fw-branch">from step {step.parent}</span>
                )}
              </td>
              {metric && (
                <td class="fw-number">
                  {formatScore(metric, step.score)}
                  <span class="fw-footnote-mark">{step.has_learned_rows && "*"}</span>
                </td>
              )}
              {metric && (
                <td>
                  <ScoreChange metric={metric} from={step.previous_score} to={step.score} />
                </td>
              )}
              <td>
                <TextField
                  label={`Note on step ${index}`}
                  value={note}
                  size={22}
                  placeholder="Add a note"
                  onCommit={(text) => dispatch("annotate_step", { index, note: text })}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {metric && steps.some((step) => step.has_learned_rows) && (
        <p class="fw-muted">* Scored on rows that this system learned from.</p>
      )}
      {pagination.total > 1 ? (
        <StepComparisonPanel {...state} />
      ) : (
        <p class="fw-muted">Drag a set or change a rule, and the edit appears here.</p>
      )}
      <SourcePanel currentIndex={current_index} />
      <RecoveryList {...state} />
    </div>
  );
}

export default defineWidget(History, css);
