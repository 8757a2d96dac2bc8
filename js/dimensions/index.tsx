import type { DimensionSliderActions, DimensionSliderState } from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { formatDegree, formatInteger, formatPercent } from "../shared/format";
import { Slider } from "../shared/slider";
import { defineWidget, useActions } from "../shared/widget";

const css = `.fw .fw-three-columns { grid-template-columns: repeat(auto-fit, minmax(190px, 1fr)); gap: 8px }
.fw .fw-three-columns p { padding-left: 34px; text-align: center; font-size: 12px }`;

function DimensionSlider(state: DimensionSliderState) {
  const { input_count_options: options, input_count, rule_count, panels, entropy_chart } = state;
  const dispatch = useActions<DimensionSliderActions>();
  return (
    <div class="fw-stack">
      <div class="fw-card fw-row">
        <Slider
          label="Inputs"
          value={options.indexOf(input_count)}
          max={options.length - 1}
          formatValue={(index) => formatInteger(options[index])}
          onChange={(index) => dispatch("set_input_count", { n_inputs: options[index] })}
        />
      </div>
      <p class="fw-muted">
        Each bar shares one row among the same {rule_count} untrained rules, with a colour for each
        rule.
      </p>
      <div class="fw-auto-columns fw-three-columns">
        {panels.map(({ chart, mean_max_weight, entropy }) => (
          <div key={chart.title}>
            <Chart chart={chart} height={170} />
            <p>
              Top rule <b>{formatPercent(mean_max_weight)}</b>, entropy{" "}
              <b>{formatDegree(entropy)}</b>
            </p>
          </div>
        ))}
      </div>
      <Chart chart={entropy_chart} height={190} />
      <p class="fw-muted">Entropy is 1 when the rules share evenly, and 0 when one takes all.</p>
    </div>
  );
}

export default defineWidget(DimensionSlider, chartsCss, css);
