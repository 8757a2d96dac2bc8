import type { InputState, SurfaceActions, SurfaceState } from "../generated/protocol";
import { formatAriaNumber } from "../shared/aria";
import type { Scale } from "../shared/axes";
import { Chart } from "../shared/chart";
import chartsCss from "../shared/charts.css";
import { Checkbox } from "../shared/controls";
import { ExplanationCard } from "../shared/explanation";
import { formatCount, formatUnitSuffix, truncateText } from "../shared/format";
import { createDragHandlers, useOptimisticValue } from "../shared/gestures";
import { getArrowDirection, getArrowSign } from "../shared/keys";
import { NameSelect } from "../shared/name-select";
import {
  formatInputValue,
  getStepSize,
  getValueAtFraction,
  InputValueField,
  OutputSelect,
  snapToStep,
  stepValue,
  toInputAssignment,
} from "../shared/point";
import { defineWidget, useActions } from "../shared/widget";
import { SurfacePlot } from "./plot";
import css from "./style.css";

function PointCursor({ axes, prediction, x, y }: SurfaceState & { x: Scale; y: Scale }) {
  const dispatch = useActions<SurfaceActions>();
  const [draft, sendValue] = useOptimisticValue<number[]>();
  const values = draft ?? axes.map((axis) => axis.value);
  const setInputValues = (newValue: number[]) =>
    sendValue(newValue, () =>
      dispatch("set_inputs", {
        values: axes.map((axis, i) => toInputAssignment(axis, newValue[i])),
      }),
    );
  function onKeyDown(event: KeyboardEvent) {
    const direction = getArrowDirection(event.key);
    if (!direction) return;
    event.preventDefault();
    const axisIndex = direction[0] ? 0 : 1;
    const getNextValue = (axis: InputState, i: number) =>
      i === Math.min(axisIndex, axes.length - 1)
        ? stepValue(axis, values[i], getArrowSign(event.key), event.shiftKey)
        : (values[i] ?? getValueAtFraction(axis, 0.5));
    setInputValues(axes.map(getNextValue));
  }
  const [[left, right], [bottom, top]] = [x.range(), y.range()];
  const [horizontal, vertical] = values.map((value, i) => [x, y][i].copy().clamp(true)(value ?? 0));
  const isLabelOnLeft = horizontal > (left + right) / 2;
  const pointText = axes
    .map((axis, i) => `${axis.name} ${formatInputValue(axis, values[i])}`)
    .join(", ");
  return (
    <>
      {!values.includes(null) && (
        <g class="fw-cursor" transform={`translate(${horizontal},${vertical ?? top + 10})`}>
          {vertical === undefined ? <line y1={-10} y2={bottom - top - 10} /> : <circle r={7} />}
          {vertical !== undefined && <circle r={7} class="fw-ring" />}
          <text
            x={isLabelOnLeft ? -13 : 13}
            dy="0.34em"
            text-anchor={isLabelOnLeft ? "end" : "start"}
          >
            {truncateText(prediction, 24)}
          </text>
        </g>
      )}
      <foreignObject x={left} y={top} width={right - left} height={bottom - top} overflow="visible">
        <div
          class="fw-point-area"
          role="slider"
          tabIndex={0}
          aria-label="Explained point"
          aria-valuenow={formatAriaNumber(values[0] ?? axes[0].range[0])}
          aria-valuetext={`${pointText}: ${prediction}`}
          onKeyDown={onKeyDown}
          {...createDragHandlers((horizontal, vertical, phase) => {
            if (phase !== "end")
              setInputValues(
                axes.map((axis, i) => getValueAtFraction(axis, i ? vertical : horizontal)),
              );
          })}
        />
      </foreignObject>
    </>
  );
}

function FixedInputSlider({ input }: { input: InputState }) {
  const dispatch = useActions<SurfaceActions>();
  const [draft, sendValue] = useOptimisticValue<number>();
  const { name, range, levels } = input;
  const [value, step] = [draft ?? input.value, getStepSize(input)];
  return (
    <div class="fw-fixed-input">
      <span class="fw-name" title={name}>
        {name + formatUnitSuffix(input.unit)}
      </span>
      <InputValueField input={input} value={value} />
      {!levels && (
        <input
          type="range"
          aria-label={name}
          aria-valuetext={formatInputValue(input, value)}
          min={Math.floor(range[0] / step) * step}
          max={Math.ceil(range[1] / step) * step}
          step={step}
          value={value ?? range[0]}
          onInput={({ currentTarget }) => {
            const newValue = snapToStep(input, +currentTarget.value);
            sendValue(newValue, () =>
              dispatch("set_inputs", { values: [toInputAssignment(input, newValue)] }),
            );
          }}
        />
      )}
    </div>
  );
}

function AxisControls(state: SurfaceState) {
  const { input_names: names, figure } = state;
  const dispatch = useActions<SurfaceActions>();
  const [first, second] = state.axes.map((axis) => axis.name);
  const setAxes = (...axisNames: (string | undefined)[]) =>
    dispatch("set_axes", { names: [...new Set(axisNames)].filter((name) => name !== undefined) });
  return (
    <div class="fw-row fw-controls">
      <OutputSelect {...state.outputs} /> over
      <NameSelect
        label="Horizontal input"
        names={names}
        value={first}
        onChange={(name) => setAxes(name, name === second ? first : second)}
      />
      {names.length > 1 && (
        <>
          and
          <NameSelect
            label="Vertical input"
            emptyLabel="nothing else"
            names={names}
            value={second}
            onChange={(name) => setAxes(name === first ? second : first, name)}
          />
        </>
      )}
      {second !== undefined && (
        <span class="fw-align-end">
          <Checkbox checked={!!figure} onChange={(enabled) => dispatch("set_3d", { enabled })}>
            3-D
          </Checkbox>
        </span>
      )}
    </div>
  );
}

function Surface(state: SurfaceState) {
  const { chart, figure, sliders, hidden_slider_count, plotted_row_count, row_count } = state;
  const dispatch = useActions<SurfaceActions>();
  const rowCountText =
    row_count !== null &&
    (plotted_row_count === row_count ? "" : `${plotted_row_count} of `) +
      formatCount(row_count, "row");
  const hint = (
    <span class="fw-muted">
      Click to explain a point.{" "}
      {rowCountText && `Dots: ${state.has_targets ? "targets" : "predictions"} of ${rowCountText}.`}
    </span>
  );

  return (
    <div class="fw-stack">
      <AxisControls {...state} />
      <div class="fw-surface" data-has-sliders={sliders.length > 0}>
        {chart && (
          <Chart
            chart={chart}
            height={340}
            heading={hint}
            renderOverlay={(x, y) => <PointCursor {...state} x={x} y={y} />}
          />
        )}
        {figure && <SurfacePlot figure={figure} label={`${state.outputs.selected} in 3-D`} />}
        {sliders.length > 0 && (
          <div class="fw-stack">
            <div class="fw-row fw-heading fw-muted">Held at</div>
            {sliders.map((input) => (
              <FixedInputSlider key={input.name} input={input} />
            ))}
            {hidden_slider_count > 0 && (
              <NameSelect
                label="Add a slider"
                emptyLabel={`${formatCount(hidden_slider_count, "more input")}…`}
                names={state.input_names}
                onChange={(name) => name === undefined || dispatch("add_slider", { name })}
              />
            )}
          </div>
        )}
      </div>
      <ExplanationCard {...state.explanation} />
    </div>
  );
}

export default defineWidget(Surface, chartsCss, css);
