import type { AlphaCutActions, AlphaCutState } from "../generated/protocol";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { Checkbox, NumberField } from "../shared/controls";
import { useOptimisticValue } from "../shared/gestures";
import { clamp } from "../shared/math";
import { defineWidget, useActions } from "../shared/widget";
import { DragHandle } from "../theory/handle";
import { Measures } from "../theory/measures";
import { ShapeHandles } from "../theory/shape-handles";
import css from "../theory/style.css";

function AlphaCut(state: AlphaCutState) {
  const dispatch = useActions<AlphaCutActions>();
  const [draft, sendAlpha] = useOptimisticValue<number>();
  const alpha = draft ?? state.alpha;
  function moveAlpha(_x: number, degree: number) {
    const alpha = +clamp(degree).toFixed(2);
    sendAlpha(alpha, () => dispatch("set_alpha", { alpha }));
  }
  return (
    <div class="fw-stack fw-theory">
      <div class="fw-card fw-row">
        <b>Alpha</b>
        <NumberField
          label="Alpha"
          size={4}
          value={alpha}
          onCommit={(alpha) => dispatch("set_alpha", { alpha })}
        />
        <Checkbox checked={state.strong} onChange={(strong) => dispatch("set_strong", { strong })}>
          Strong: only degrees above alpha
        </Checkbox>
        <span class="fw-muted fw-align-end">Drag the circle on the dashed line.</span>
      </div>
      <Chart
        chart={state.chart}
        height={260}
        renderOverlay={(x, y) => (
          <>
            {state.shape && (
              <ShapeHandles
                {...state.shape}
                scales={[x, y]}
                onChange={(shape) => dispatch("set_shape", { shape })}
              />
            )}
            <DragHandle
              label="Alpha level"
              scales={[x, y]}
              point={[x.domain()[1], alpha]}
              axis="y"
              color="var(--fw-text)"
              radius={8}
              onMove={moveAlpha}
            />
          </>
        )}
      />
      <Measures measures={state.measures} />
    </div>
  );
}

export default defineWidget(AlphaCut, chartsCss, css);
