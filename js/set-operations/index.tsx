import type { SetOperationsActions, SetOperationsState } from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { NumberField, Select } from "../shared/controls";
import { defineWidget, useActions } from "../shared/widget";
import { Measures } from "../theory/measures";
import { ShapeHandles } from "../theory/shape-handles";
import css from "../theory/style.css";

function SetOperations(state: SetOperationsState) {
  const { operation, norm, parameter } = state;
  const dispatch = useActions<SetOperationsActions>();
  const normLabel = operation === "complement" ? "Kind" : "Norm";
  return (
    <div class="fw-stack fw-theory">
      <div class="fw-card fw-row">
        <b>Operation</b>
        <Select
          label="Operation"
          value={operation}
          options={state.operations}
          onChange={(operation) => dispatch("set_operation", { operation })}
        />
        <b>{normLabel}</b>
        <Select
          label={normLabel}
          value={norm}
          options={state.norms}
          onChange={(norm) => dispatch("set_operation", { operation, norm })}
        />
        {parameter !== null && (
          <>
            <b>Parameter</b>
            <NumberField
              label="Parameter"
              size={4}
              value={parameter}
              onCommit={(parameter) => dispatch("set_parameter", { parameter })}
            />
          </>
        )}
        <span class="fw-muted fw-align-end">Drag a letter or a corner.</span>
      </div>
      <Chart
        chart={state.chart}
        height={260}
        renderOverlay={(x, y) =>
          state.shapes.map((set) => (
            <ShapeHandles
              key={set.name}
              {...set}
              isTranslatable
              scales={[x, y]}
              onChange={(shape) => dispatch("set_shape", { name: set.name, shape })}
            />
          ))
        }
      />
      <Measures measures={state.measures} />
    </div>
  );
}

export default defineWidget(SetOperations, chartsCss, css);
