import type {
  ClusterCenter,
  ClusterCentersActions,
  ClusterCentersState,
} from "../generated/protocol";
import type { Scale } from "../shared/axes";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { Select } from "../shared/controls";
import { formatCount } from "../shared/format";
import { useOptimisticValue } from "../shared/gestures";
import { roundFloatError } from "../shared/math";
import { Slider } from "../shared/slider";
import { defineWidget, useActions } from "../shared/widget";
import { DragHandle } from "../theory/handle";
import { Measures } from "../theory/measures";
import css from "../theory/style.css";

/** The slider's value is the fuzzifier's distance from this. */
const MIN_FUZZIFIER = 1.1;

function CenterHandle(props: ClusterCenter & { index: number; scales: [Scale, Scale] }) {
  const { index, scales, color } = props;
  const dispatch = useActions<ClusterCentersActions>();
  const [draft, sendPoint] = useOptimisticValue<[number, number]>();
  return (
    <DragHandle
      label={`Centre ${index + 1}`}
      point={draft ?? [props.x, props.y]}
      axis="both"
      radius={8}
      {...{ scales, color }}
      onMove={(x, y) => sendPoint([x, y], () => dispatch("move_center", { index, x, y }))}
    />
  );
}

function ClusterCenters(state: ClusterCentersState) {
  const { centers, m } = state;
  const dispatch = useActions<ClusterCentersActions>();
  const iterations = formatCount(state.iteration_count, "iteration");
  const status = state.has_converged ? `Converged after ${iterations}.` : `After ${iterations}.`;
  return (
    <div class="fw-stack fw-theory">
      <div class="fw-card fw-row">
        <b>Clusters</b>
        <Select
          label="Clusters"
          value={String(centers.length)}
          options={Array.from({ length: state.max_clusters - 1 }, (_, i) => String(i + 2))}
          onChange={(count) => dispatch("reset_centers", { n_clusters: +count })}
        />
        <Slider
          label="Fuzzifier"
          value={m - MIN_FUZZIFIER}
          max={roundFloatError(Math.max(5, m) - MIN_FUZZIFIER)}
          step={0.1}
          formatValue={(offset) => String(roundFloatError(MIN_FUZZIFIER + offset))}
          onChange={(offset) =>
            dispatch("set_fuzzifier", { m: roundFloatError(MIN_FUZZIFIER + offset) })
          }
        />
        <button type="button" class="fw-primary" onClick={() => dispatch("run_iterations")}>
          Step
        </button>
        <button type="button" onClick={() => dispatch("run_iterations", { until_converged: true })}>
          Run to the end
        </button>
        <button
          type="button"
          onClick={() => dispatch("reset_centers", { n_clusters: centers.length })}
        >
          Start again
        </button>
      </div>
      <Chart
        chart={state.chart}
        height={360}
        heading={
          <span>
            <b role="status">{state.iteration_count ? status : "Drag a centre, or take a step."}</b>{" "}
            <span class="fw-muted">{state.chart.title}.</span>
          </span>
        }
        renderOverlay={(x, y) =>
          centers.map((center, index) => (
            <CenterHandle key={index} {...center} index={index} scales={[x, y]} />
          ))
        }
      />
      <Measures measures={state.measures} />
    </div>
  );
}

export default defineWidget(ClusterCenters, chartsCss, css);
