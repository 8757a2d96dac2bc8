import { useState } from "preact/hooks";
import type {
  EffectSection,
  Metric,
  PerformanceState,
  ReviewActions,
  ReviewState,
  ScoreSection,
} from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { NumberField, Pager, Select } from "../shared/controls";
import { saveFile } from "../shared/download";
import { useUniqueId } from "../shared/ids";
import { defineWidget, useActions } from "../shared/widget";
import css from "./style.css";
import { ConfusionTable, ImportanceTable, ScoreTable, SubgroupTable } from "./tables";
import { ThresholdPanel } from "./threshold";

const IMPORTANCE_PAGE_SIZE = 8;

/** A button that shows `pendingLabel`, and ignores clicks, until `onClick` resolves. */
function AsyncButton(props: {
  label: string;
  pendingLabel: string;
  onClick: (button: Element) => Promise<unknown>;
}) {
  const [isPending, setPending] = useState(false);
  async function handleClick(button: Element) {
    if (isPending) return;
    setPending(true);
    await props.onClick(button);
    setPending(false);
  }
  return (
    <button
      type="button"
      aria-disabled={isPending}
      onClick={(event) => handleClick(event.currentTarget)}
    >
      {isPending ? props.pendingLabel : props.label}
    </button>
  );
}

function ScorePanel({ scores }: { scores: ScoreSection }) {
  const dispatch = useActions<ReviewActions>();
  const groupName = useUniqueId();
  const renderName = ({ name }: Metric) => (
    <label>
      <input
        type="radio"
        name={groupName}
        checked={name === scores.metric.name}
        onChange={() => dispatch("select_metric", { name })}
      />
      {name}
    </label>
  );
  return (
    <div class="fw-stack">
      <ScoreTable {...{ scores, renderName }} />
      {scores.uses_costs && (
        <div class="fw-row">
          <span class="fw-muted">An error costs</span>
          {scores.costs.map(([label, cost], class_index) => (
            <span key={label} class="fw-label-cell">
              <NumberField
                label={`Cost of an error on ${label}`}
                value={cost}
                size={3}
                onCommit={(value) => dispatch("set_cost", { class_index, cost: value })}
              />{" "}
              on an actual <b>{label}</b>
            </span>
          ))}
        </div>
      )}
      <p class="fw-muted fw-note">{scores.notes.join(" ")}</p>
    </div>
  );
}

function DecisionPanel({ confusion, threshold, scores }: PerformanceState) {
  if (!confusion) return null;
  if (threshold) return <ThresholdPanel {...{ threshold, confusion }} metric={scores.metric} />;
  return (
    <div class="fw-stack">
      <b>Confusion matrix</b>
      <ConfusionTable {...confusion} />
    </div>
  );
}

function EffectPanel({ effects, selected }: { effects: EffectSection; selected: string }) {
  const dispatch = useActions<ReviewActions>();
  const [requestedPage, setPage] = useState(0);
  const [size, total] = [IMPORTANCE_PAGE_SIZE, effects.importances.length];
  const page = Math.min(requestedPage, Math.ceil(total / size) - 1);
  return (
    <div class="fw-stack">
      <div class="fw-sections">
        <div>
          <div class="fw-row fw-heading">
            <b>Importance</b>
            <Pager {...{ page, size, total }} noun="input" onPageChange={setPage} />
          </div>
          <ImportanceTable
            importances={effects.importances.slice(page * size, (page + 1) * size)}
            selected={selected}
            onSelect={(name) => dispatch("select_input", { name })}
          />
        </div>
        <Chart chart={effects.charts[0]} />
      </div>
      <p class="fw-muted fw-note">{effects.note}</p>
    </div>
  );
}

function Review(state: ReviewState) {
  const { outputs, output, columns, selected_input, performance, effects } = state;
  const isFitting = state.is_fitting_baselines;
  const dispatch = useActions<ReviewActions>();
  async function downloadReport(button: Element) {
    const { ok, result } = await dispatch("export_report");
    if (ok) saveFile("report.html", result, button);
  }
  const scores = performance?.scores;
  return (
    <div class="fw-stack fw-review">
      <div class="fw-row">
        <span class="fw-title">Review</span>
        {outputs.length > 1 && (
          <Select
            label="Output"
            value={output}
            options={outputs}
            onChange={(name) => dispatch("select_output", { name })}
          />
        )}
        <span class="fw-row fw-align-end">
          {scores && scores.current_index === scores.models.length - 1 && (
            <button
              type="button"
              data-once
              aria-disabled={isFitting}
              onClick={() => isFitting || dispatch("fit_baselines")}
            >
              {isFitting ? "Training baselines…" : "Compare with baselines"}
            </button>
          )}
          <AsyncButton label="Download report" pendingLabel="Writing…" onClick={downloadReport} />
        </span>
      </div>
      {performance ? (
        <>
          <div class="fw-sections" data-wide={performance.scores.models.length > 3}>
            <ScorePanel scores={performance.scores} />
            <div>
              <Chart chart={performance.calibration} height={210} />
              <p class="fw-muted fw-note">{performance.calibration_note}</p>
            </div>
          </div>
          <DecisionPanel {...performance} />
        </>
      ) : (
        <p class="fw-empty">
          {effects
            ? `These rows hold no known values of ${output}, so it has no scores.`
            : "Scores need rows with known outcomes. Open the model with such rows to see them."}
        </p>
      )}
      {effects && <EffectPanel effects={effects} selected={selected_input} />}
      {performance && (
        <div class="fw-stack">
          <div class="fw-row">
            <b class="fw-label-cell">{performance.scores.metric.name} by</b>
            <Select
              label="Subgroup column"
              value={performance.subgroups.column}
              options={columns}
              onChange={(name) => dispatch("select_column", { name })}
            />
          </div>
          <SubgroupTable {...performance} />
        </div>
      )}
    </div>
  );
}

export default defineWidget(Review, chartsCss, css);
