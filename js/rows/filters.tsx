import { useState } from "preact/hooks";
import type { ChartSpec, ConfusionState, RowTableActions } from "../generated/protocol";
import type { Scale } from "../shared/axes";
import { Chart } from "../shared/chart";
import { type ConfusionCell, ConfusionGrid } from "../shared/confusion";
import { NumberField } from "../shared/controls";
import { formatCount, formatInteger } from "../shared/format";
import { createDragHandlers } from "../shared/gestures";
import { useActions } from "../shared/widget";

export function ConfusionMatrix(props: ConfusionState & { cell: [number, number] | null }) {
  const { labels, cell } = props;
  const dispatch = useActions<RowTableActions>();
  function renderButton({ actual, predicted, count }: ConfusionCell) {
    const pressed = cell?.[0] === actual && cell[1] === predicted;
    return (
      <button
        type="button"
        aria-label={`${formatCount(count, "row")} of ${labels[actual]} predicted as ${labels[predicted]}`}
        aria-pressed={pressed}
        disabled={!count && !pressed}
        onClick={() => dispatch("filter_by_cell", { cell: pressed ? null : [actual, predicted] })}
      >
        {formatInteger(count)}
      </button>
    );
  }
  return <ConfusionGrid {...props} renderCell={renderButton} />;
}

/** Left, right, bottom and top. */
type Box = number[];

function Brush({ box, x, y }: { box: Box | null; x: Scale; y: Scale }) {
  const dispatch = useActions<RowTableActions>();
  const [draft, setDraft] = useState<Box>();
  const [[left, right], [bottom, top]] = [x.range(), y.range()];
  const dragHandlers = createDragHandlers(async (xFraction, yFraction, phase) => {
    const position = [
      x.invert(left + xFraction * (right - left)),
      y.invert(bottom + yFraction * (top - bottom)),
    ];
    const origin = phase === "start" || !draft ? position : [draft[0], draft[2]];
    const newBox = [origin[0], position[0], origin[1], position[1]];
    setDraft(newBox);
    if (phase !== "end") return;
    const isClick = Math.hypot(x(position[0]) - x(origin[0]), y(position[1]) - y(origin[1])) < 4;
    await dispatch("filter_by_box", { box: isClick ? null : newBox });
    setDraft((current) => (current === newBox ? undefined : current));
  });
  const [a, b, c, d] = (draft ?? box ?? []).map((limit, i) =>
    (i < 2 ? x : y).copy().clamp(true)(limit),
  );
  return (
    <>
      {a !== undefined && <path class="fw-brush" d={`M${a},${c}H${b}V${d}H${a}Z`} />}
      <rect
        class="fw-brush-area"
        x={left}
        y={top}
        width={right - left}
        height={bottom - top}
        {...dragHandlers}
      />
    </>
  );
}

export function ResidualPlot({ chart, box }: { chart: ChartSpec; box: Box | null }) {
  const dispatch = useActions<RowTableActions>();
  const limits = box ?? [...chart.x.range, ...chart.y.range];
  const renderLimitField = (label: string, index: number) => (
    <NumberField
      label={label}
      value={limits[index]}
      range={(index < 2 ? chart.x : chart.y).range}
      digits={4}
      onCommit={(limit) => dispatch("filter_by_box", { box: limits.with(index, limit) })}
    />
  );
  return (
    <div>
      <Chart
        chart={chart}
        heading={<span class="fw-muted">Drag a box to filter the rows, or type its limits.</span>}
        renderOverlay={(x, y) => <Brush box={box} x={x} y={y} />}
      />
      <div class="fw-row fw-limits">
        <span>
          Predicted {renderLimitField("Least prediction", 0)} to{" "}
          {renderLimitField("Greatest prediction", 1)}
        </span>
        <span>
          Residual {renderLimitField("Least residual", 2)} to{" "}
          {renderLimitField("Greatest residual", 3)}
        </span>
        {box && (
          <button type="button" onClick={() => dispatch("filter_by_box", { box: null })}>
            Clear
          </button>
        )}
      </div>
    </div>
  );
}
