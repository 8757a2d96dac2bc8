import type { ParetoPlotActions, ParetoPlotState } from "../generated/protocol";
import chartsCss from "../shared/charts.css";
import { defineWidget, useActions } from "../shared/widget";
import { ParetoFrontPlot } from "./front";
import css from "./style.css";

function ParetoPlot({ front }: ParetoPlotState) {
  const dispatch = useActions<ParetoPlotActions>();
  if (!front) {
    return (
      <p class="fw-empty">
        This model has no Pareto front. A genetic learner finds one with the NSGA-II algorithm.
      </p>
    );
  }
  return (
    <ParetoFrontPlot
      {...front}
      getPreview={async (index) => (await dispatch("preview_solution", { index })).result}
      onLoad={(index) => dispatch("load_solution", { index })}
    />
  );
}

export default defineWidget(ParetoPlot, chartsCss, css);
