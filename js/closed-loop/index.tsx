import type { ClosedLoopActions, ClosedLoopState, LoopResult } from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { NumberField, Select, Swatch } from "../shared/controls";
import { formatCount, truncateText } from "../shared/format";
import { defineWidget, useActions } from "../shared/widget";

const MAX_NAME_LENGTH = 28;

/** Return a menu's options, which start with a prompt while nothing is chosen. */
const buildOptions = (names: string[], value: string | null) =>
  [...(value === null ? [""] : []), ...names].map(
    (name) => [name, name ? truncateText(name, MAX_NAME_LENGTH) : "Choose…"] as const,
  );

function LoopControls(state: ClosedLoopState) {
  const { plant_names, plant_name, setpoint, tuning_progress, can_tune } = state;
  const dispatch = useActions<ClosedLoopActions>();
  const isTuning = tuning_progress !== null;
  return (
    <div class="fw-row">
      <span class="fw-row">
        <span class="fw-muted">Plant</span>
        <Select
          label="Plant"
          value={plant_name ?? ""}
          options={buildOptions(plant_names, plant_name)}
          onChange={(name) => dispatch("select_plant", { name })}
        />
      </span>
      {setpoint !== null && (
        <span class="fw-row">
          <span class="fw-muted">Setpoint</span>
          <NumberField
            label="Setpoint"
            size={3}
            value={setpoint}
            onCommit={(value) => dispatch("set_setpoint", { value })}
          />
        </span>
      )}
      {plant_name !== null && (
        <span class="fw-row fw-align-end">
          <button
            type="button"
            title="Fit the unlocked sets, constants and weights to this plant"
            aria-disabled={!can_tune}
            data-once
            onClick={() => can_tune && dispatch("tune")}
          >
            {isTuning ? `Tuning… ${Math.round(100 * tuning_progress)}%` : "Tune"}
          </button>
          {isTuning && (
            <button type="button" onClick={() => dispatch("stop")}>
              Stop
            </button>
          )}
        </span>
      )}
    </div>
  );
}

function InputConnections({ connections, signal_names }: ClosedLoopState) {
  const dispatch = useActions<ClosedLoopActions>();
  return (
    <div class="fw-row">
      {connections.map(([name, signal]) => (
        <span key={name} class="fw-row">
          <span title={name}>{truncateText(name, MAX_NAME_LENGTH)} reads</span>
          <Select
            label={`Signal for ${name}`}
            value={signal ?? ""}
            options={buildOptions(signal_names, signal)}
            onChange={(signal) => dispatch("connect_input", { name, signal })}
          />
        </span>
      ))}
    </div>
  );
}

function LoopCharts(result: LoopResult) {
  const { response_chart, control_charts, metric_names, metrics, uncovered_steps } = result;
  // In the heading, so that the editor below does not move during a drag.
  const heading = (
    <span class="fw-row">
      <b>{response_chart.title}</b>
      {uncovered_steps > 0 && (
        <span
          class="fw-danger"
          title="The controller keeps its last output. Widen a set or add a rule."
        >
          No rule fires at {formatCount(uncovered_steps, "step")}
        </span>
      )}
    </span>
  );
  return (
    <>
      <Chart chart={response_chart} height={200} heading={heading} />
      <table>
        <thead>
          <tr>
            <th>Controller</th>
            {metric_names.map((name) => (
              <th key={name} class="fw-number">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {metrics.map(({ label, color, values }) => (
            <tr key={label}>
              <td>
                <Swatch color={color}>{label}</Swatch>
              </td>
              {values.map((value, index) => (
                <td key={metric_names[index]} class="fw-number">
                  {value}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {control_charts.map((chart) => (
        <Chart key={chart.y.title} chart={chart} height={130} />
      ))}
    </>
  );
}

function ClosedLoop(state: ClosedLoopState) {
  const { plant_name, result, message, tuning_error, is_connected } = state;
  return (
    <div class="fw-stack">
      <LoopControls {...state} />
      {tuning_error && (
        <p class="fw-card fw-danger" role="alert">
          {tuning_error}
        </p>
      )}
      {result ? <LoopCharts {...result} /> : <p class="fw-empty">{message}</p>}
      {plant_name !== null && (
        <details open={!is_connected || undefined}>
          <summary class="fw-muted">What the inputs read</summary>
          <InputConnections {...state} />
        </details>
      )}
    </div>
  );
}

export default defineWidget(ClosedLoop, chartsCss);
