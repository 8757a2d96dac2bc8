import { useRef } from "preact/hooks";
import type {
  CheckpointState,
  EmptyTrainingMonitorState,
  TrainingMonitorActions,
  TrainingMonitorState,
} from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { NameSelect } from "../shared/name-select";
import { Slider } from "../shared/slider";
import { formatScore } from "../shared/strip";
import { defineWidget, useActions } from "../shared/widget";

const EMPTY_MESSAGES = {
  rows: "There is nothing to learn from. Open this view with rows and their targets.",
  signals: "Connect every input to the plant first, in the Closed loop tab.",
};

function getStatusText(state: TrainingMonitorState) {
  const { job, step_unit, unfitted, training_description, learner_name, tuning_goals } = state;
  if (!job && !learner_name) {
    const goals = tuning_goals.map(([, description]) => description).join(" or to ");
    return `Fits the sets, constants and weights to ${goals}. The rules stay as written.`;
  }
  if (!job)
    return unfitted
      ? `After one ${step_unit}. Learns from ${training_description}.`
      : `Learns from ${training_description}.`;
  if (job.error) return "";
  if (job.running && job.stopped) return "Stopping…";
  if (job.running) return job.step ? `${job.step} of ${job.max_steps}` : "Starting…";
  const kept = job.kept_step ? `${step_unit} ${job.kept_step}` : "the starting system";
  return `${job.stopped ? "Stopped" : "Ended"} at ${step_unit} ${job.step}. Kept ${kept}.`;
}

function TrainingControls(state: TrainingMonitorState) {
  const { job, lock_count, unfitted, learner_name, tuning_goals } = state;
  const dispatch = useActions<TrainingMonitorActions>();
  const running = !!job?.running;
  const stopButton = useRef<HTMLButtonElement>(null);
  // Stop has a button of its own, so that a click after the fit has ended cannot start another.
  function startJob(request: () => unknown) {
    if (running) return;
    stopButton.current?.focus();
    request();
  }
  const startFit = (fresh: boolean) => startJob(() => dispatch("start", { fresh }));
  const isOnlyAction = !learner_name && tuning_goals.length === 1;
  const lockNote = lock_count ? `, keeping ${lock_count} locked` : "";
  const freshLabel = lock_count ? "Unlock and train from scratch" : "Train from scratch";
  return (
    <div class="fw-row">
      <span class="fw-title">{learner_name ?? "Tuning"}</span>
      {running && <progress aria-label="Training" value={job.step / (job.max_steps || 1)} />}
      <span
        class="fw-muted"
        style={{ flex: "1 1 10em" }}
        role="status"
        aria-live={running ? "off" : "polite"}
      >
        {getStatusText(state)}
      </span>
      <span class="fw-row fw-align-end">
        {tuning_goals.map(([goal]) => (
          <button
            key={goal}
            type="button"
            class={learner_name ? "" : "fw-primary"}
            aria-disabled={running}
            data-once
            onClick={() => startJob(() => dispatch("tune", { goal }))}
          >
            {isOnlyAction ? `Tune${lockNote}` : `Tune to the ${goal}${lockNote}`}
          </button>
        ))}
        {learner_name && !unfitted && (
          <button
            type="button"
            title="Start from the current system"
            aria-disabled={running}
            data-once
            onClick={() => startFit(false)}
          >
            Continue{lockNote}
          </button>
        )}
        {learner_name && (
          <button
            key="fresh"
            type="button"
            class={lock_count ? "" : "fw-primary"}
            aria-disabled={running}
            data-once
            onClick={() => startFit(true)}
          >
            {unfitted ? "Train" : freshLabel}
          </button>
        )}
        <button
          key="stop"
          ref={stopButton}
          type="button"
          aria-disabled={!running || job.stopped}
          onClick={() => running && dispatch("stop")}
        >
          Stop and keep the best
        </button>
      </span>
    </div>
  );
}

function CheckpointSlider({
  checkpoint,
  step_unit,
}: {
  checkpoint: CheckpointState;
  step_unit: string;
}) {
  const { steps, index, metric, loaded } = checkpoint;
  const dispatch = useActions<TrainingMonitorActions>();
  return (
    <div class="fw-card fw-row">
      <Slider
        label={step_unit[0].toUpperCase() + step_unit.slice(1)}
        value={index}
        max={steps.length - 1}
        formatValue={(stepIndex) => String(steps[stepIndex])}
        onChange={(stepIndex) => dispatch("scrub", { position: stepIndex })}
      />
      <span class="fw-muted" style={{ minWidth: "min(100%, 26em)" }}>
        {checkpoint.is_kept && <b>Kept. </b>}
        {metric &&
          `${metric.name} ${formatScore(metric, checkpoint.score)} on ${checkpoint.rows_label}; `}
        {checkpoint.size_text}
      </span>
      <button type="button" aria-disabled={loaded} onClick={() => loaded || dispatch("load")}>
        Use this {step_unit}
      </button>
    </div>
  );
}

function TrainingMonitor(state: TrainingMonitorState | EmptyTrainingMonitorState) {
  const dispatch = useActions<TrainingMonitorActions>();
  if ("missing" in state) return <p class="fw-empty">{EMPTY_MESSAGES[state.missing]}</p>;
  const { job, learning_curve, detail_chart, variable_names, variable, has_front } = state;
  const heading = (
    <span class="fw-row" title={detail_chart?.title}>
      <NameSelect
        label="Watch"
        emptyLabel={has_front ? "Pareto front" : undefined}
        names={variable_names}
        value={variable ?? undefined}
        onChange={(name) => dispatch("select_variable", { variable: name ?? null })}
      />
      {variable !== null && <span class="fw-muted">{detail_chart?.title}</span>}
    </span>
  );
  return (
    <div class="fw-stack">
      <TrainingControls {...state} />
      {job?.error && (
        <p class="fw-card fw-danger" role="alert">
          {job.error}
        </p>
      )}
      <div class="fw-auto-columns">
        {job || state.learner_name ? (
          <Chart chart={learning_curve} height={250} />
        ) : (
          <p class="fw-empty" style={{ alignSelf: "center" }}>
            Press Tune to watch the error fall. Lock the sets and rules that must not change.
          </p>
        )}
        {detail_chart && <Chart chart={detail_chart} height={250} heading={heading} />}
      </div>
      {state.response_chart && <Chart chart={state.response_chart} height={200} />}
      {job?.checkpoint && job.checkpoint.steps.length > 1 && (
        <CheckpointSlider checkpoint={job.checkpoint} step_unit={state.step_unit} />
      )}
    </div>
  );
}

export default defineWidget(TrainingMonitor, chartsCss);
