import type { DeltaSliderActions, DeltaSliderState } from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { Swatch } from "../shared/controls";
import { formatDegree, formatNumber, formatPercent } from "../shared/format";
import { Slider } from "../shared/slider";
import { defineWidget, useActions } from "../shared/widget";

function DeltaSlider({
  delta,
  noise,
  max_delta,
  max_noise,
  errors,
  charts: [footprints, fit, sweep],
}: DeltaSliderState) {
  const dispatch = useActions<DeltaSliderActions>();
  return (
    <div class="fw-stack">
      <div class="fw-card fw-auto-columns">
        <Slider
          label="delta"
          value={delta}
          max={max_delta}
          step={0.01}
          formatValue={formatDegree}
          onChange={(delta) => dispatch("set_parameters", { delta })}
        />
        <Slider
          label="Input noise"
          value={noise}
          max={max_noise}
          step={0.1}
          formatValue={formatPercent}
          onChange={(noise) => dispatch("set_parameters", { noise })}
        />
      </div>
      <div class="fw-auto-columns">
        <Chart chart={footprints} />
        <Chart chart={fit} />
      </div>
      <div class="fw-auto-columns" style={{ alignItems: "center" }}>
        <Chart chart={sweep} />
        <div class="fw-stack">
          <table>
            <thead>
              <tr>
                <th>At delta {formatDegree(delta)}</th>
                <th class="fw-number">Test RMSE</th>
              </tr>
            </thead>
            <tbody>
              {errors.map(([model, color, rmse]) => (
                <tr key={model}>
                  <td>
                    <Swatch color={color}>{model}</Swatch>
                  </td>
                  <td class="fw-number">{formatNumber(rmse)}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <p class="fw-muted">
            Each set's width runs from {formatDegree(1 - delta)} σ to {formatDegree(1 + delta)} σ.
            The wide type-1 model has only the upper bound: a gain that it also makes comes from
            width, not from type-2.
          </p>
        </div>
      </div>
    </div>
  );
}

export default defineWidget(DeltaSlider, chartsCss);
