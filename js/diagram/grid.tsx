import { scaleLinear } from "d3-scale";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type {
  DiagramCell,
  DiagramRule,
  InferenceDiagramActions,
  InferenceDiagramState,
  InputState,
  Mark,
} from "../generated/protocol";
import { formatAriaNumber } from "../shared/aria";
import { computeTicks, estimateMaxTextWidth, useWidth } from "../shared/axes";
import { Swatch, ValueBar } from "../shared/controls";
import { formatDegree, formatInteger, formatUnitSuffix } from "../shared/format";
import { createDragHandlers, useOptimisticValue } from "../shared/gestures";
import { getArrowSign } from "../shared/keys";
import { Marks } from "../shared/marks";
import { clamp } from "../shared/math";
import {
  formatInputValue,
  getValueAtFraction,
  InputValueField,
  stepValue,
  toInputAssignment,
} from "../shared/point";
import { formatDegreeOrInterval } from "../shared/rule";
import { useActions } from "../shared/widget";

type Range = [number, number];

const getRangeFraction = ([low, high]: Range, value: number) => clamp((value - low) / (high - low));
const formatInterval = ([low, high]: Range) =>
  formatDegreeOrInterval(high < 0.005 || low === high ? high : [low, high]);

function MiniPlot({ marks, range, height }: { marks: Mark[]; range: Range; height: number }) {
  const [containerRef, width] = useWidth(120);
  const renderedMarks = useMemo(() => {
    const [x, y] = [scaleLinear(range, [0, width]), scaleLinear([0, 1.04], [height - 1, 1])];
    return <Marks marks={marks} x={x} y={y} />;
  }, [marks, range, width, height]);
  return (
    <div ref={containerRef} class="fw-mini-plot">
      <svg width="100%" height={height} aria-hidden="true">
        {renderedMarks}
      </svg>
    </div>
  );
}

function GridCell({
  cell,
  range,
  active,
}: {
  cell: DiagramCell | null;
  range: Range;
  active: boolean;
}) {
  return (
    <div class="fw-cell" data-active={active}>
      <div class="fw-caption">
        <span class="fw-name">{cell?.text}</span>
        {cell?.bounds && (
          <span>
            <span class="fw-muted">{cell.unit}</span> <b>{formatInterval(cell.bounds)}</b>
          </span>
        )}
      </div>
      <MiniPlot marks={cell?.marks ?? []} range={range} height={34} />
    </div>
  );
}

function TickLabels({ range, levels, unit }: { range: Range } & Partial<InputState>) {
  const [containerRef, width] = useWidth(120);
  const ticks = levels ? [] : computeTicks(range, 3, unit);
  // A column fits approximately eight digits.
  const hasTooManyTicks = ticks.map(([, text]) => text).join("").length > 8 || ticks.length > 3;
  const labels = (hasTooManyTicks ? ticks.toSpliced(1, ticks.length - 2) : ticks).map(
    ([value, text]) => {
      const [fraction, textWidth] = [getRangeFraction(range, value), estimateMaxTextWidth([text])];
      const edge = Math.max(0.12, textWidth / 2 / width);
      const shift = fraction < edge ? 0 : fraction > 1 - edge ? -1 : -0.5;
      return { text, fraction, shift, textWidth, start: fraction * width + shift * textWidth };
    },
  );
  const visibleLabels = labels.filter(
    ({ start }, i) => !i || start > labels[0].start + labels[0].textWidth + 4,
  );
  return (
    <div ref={containerRef} class="fw-ticks" aria-hidden="true">
      {visibleLabels.map(({ text, fraction, shift }) => (
        <span key={text} style={{ left: `${100 * fraction}%`, translate: `${100 * shift}%` }}>
          {text}
        </span>
      ))}
    </div>
  );
}

interface ColumnProps {
  input: InputState;
  rules: DiagramRule[];
  index: number;
}

function ColumnCells({ input, rules, index, value }: ColumnProps & { value: number | null }) {
  return (
    <>
      {rules.map(({ name, antecedent_cells, active }) => (
        <GridCell key={name} cell={antecedent_cells[index]} range={input.range} active={active} />
      ))}
      {value !== null && (
        <i
          class="fw-value-line"
          style={{ left: `${100 * getRangeFraction(input.range, value)}%` }}
        />
      )}
    </>
  );
}

/** The column of an output that rules read. Its line follows the inputs. */
function ComputedColumn(props: ColumnProps) {
  const { input } = props;
  return (
    <div class="fw-column">
      <div class="fw-column-header">
        <b class="fw-name" title={input.name}>
          {input.name}
        </b>
        <output class="fw-name" aria-label={input.name}>
          {input.text} <span class="fw-muted">computed</span>
        </output>
      </div>
      <div class="fw-track" data-computed>
        <ColumnCells {...props} value={input.value} />
      </div>
      <TickLabels {...input} />
    </div>
  );
}

function InputColumn({ input, rules, index }: ColumnProps) {
  const dispatch = useActions<InferenceDiagramActions>();
  const [draft, sendValue] = useOptimisticValue<number>();
  const value = draft ?? input.value;
  const setInputValue = (newValue: number, is_dragging: boolean) =>
    sendValue(newValue, () =>
      dispatch("set_inputs", { values: [toInputAssignment(input, newValue)], is_dragging }),
    );
  function onKeyDown(event: KeyboardEvent) {
    const limitIndex = ["Home", "End"].indexOf(event.key);
    const sign = getArrowSign(event.key);
    if (limitIndex < 0 && !sign) return;
    event.preventDefault();
    setInputValue(
      limitIndex < 0
        ? stepValue(input, value, sign, event.shiftKey)
        : getValueAtFraction(input, limitIndex),
      false,
    );
  }
  return (
    <div class="fw-column">
      <div class="fw-column-header">
        <b class="fw-name" title={input.name}>
          {input.name + formatUnitSuffix(input.unit)}
        </b>
        <InputValueField input={input} value={value} />
      </div>
      <div
        class="fw-track"
        role="slider"
        tabIndex={0}
        aria-label={input.name}
        aria-valuemin={formatAriaNumber(input.range[0])}
        aria-valuemax={formatAriaNumber(input.range[1])}
        aria-valuenow={formatAriaNumber(value ?? input.range[0])}
        aria-valuetext={formatInputValue(input, value)}
        onKeyDown={onKeyDown}
        {...createDragHandlers((xFraction, _, phase) =>
          setInputValue(getValueAtFraction(input, xFraction), phase !== "end"),
        )}
      >
        <ColumnCells input={input} rules={rules} index={index} value={value} />
      </div>
      <TickLabels {...input} />
    </div>
  );
}

function AggregateResult({ outputs, aggregate, output_range: range }: InferenceDiagramState) {
  return (
    <div class="fw-result">
      {aggregate.score && <span class="fw-score">{aggregate.score}</span>}
      {aggregate.marks && (
        <MiniPlot marks={aggregate.marks} range={range} height={aggregate.score ? 34 : 56} />
      )}
      {aggregate.marks && <TickLabels range={range} />}
      {aggregate.classes?.map(({ name, color, score, bar_fraction, predicted }) => (
        <ValueBar key={name} value={bar_fraction} color={color}>
          <span class="fw-caption" data-predicted={predicted}>
            <span class="fw-name">
              <Swatch color={color}>{name}</Swatch>
            </span>
            <span>{formatDegree(score)}</span>
          </span>
        </ValueBar>
      ))}
      <output aria-label={outputs.selected}>
        <b class="fw-name">{aggregate.prediction}</b>{" "}
        <span class="fw-muted">{aggregate.method.replace("-", " ")}</span>
      </output>
    </div>
  );
}

/** The rule-by-input grid. `children` are rendered below the input columns. */
export function DiagramGrid(props: InferenceDiagramState & { children: ComponentChildren }) {
  const { inputs, rules, output_range: range, caption } = props;
  const output = props.outputs.selected;
  return (
    <div class="fw-diagram" style={{ "--inputs": inputs.length }}>
      <div class="fw-column">
        <div class="fw-column-header" />
        {rules.map(({ name, connective, hidden_condition_count, weight }) => (
          <div key={name} class="fw-cell fw-side">
            <b class="fw-name" title={name}>
              {name}
            </b>
            <span class="fw-keyword">{weight ? connective : "off"}</span>
            {hidden_condition_count > 0 && (
              <span class="fw-keyword" title="Conditions on inputs that are not shown">
                +{formatInteger(hidden_condition_count)}
              </span>
            )}
          </div>
        ))}
      </div>
      {inputs.map((input, index) => {
        const Column = props.computed_names.includes(input.name) ? ComputedColumn : InputColumn;
        return <Column key={input.name} input={input} rules={rules} index={index} />;
      })}
      <div class="fw-column">
        <div class="fw-column-header fw-muted">Firing</div>
        {rules.map(({ name, firing_interval, weight }) => (
          <div key={name} class="fw-cell fw-side">
            <ValueBar value={firing_interval[1]}>{formatInterval(firing_interval)}</ValueBar>
            {weight !== 1 && <span class="fw-keyword">× {formatDegree(weight)}</span>}
          </div>
        ))}
      </div>
      <div class="fw-column">
        <div class="fw-column-header">
          <b class="fw-name" title={output}>
            {output}
          </b>
          <span class="fw-muted fw-name">{caption}</span>
        </div>
        {rules.map(({ name, consequent_cell, active }) => (
          <GridCell key={name} cell={consequent_cell} range={range} active={active} />
        ))}
      </div>
      <div class="fw-corner">{props.children}</div>
      <div class="fw-side fw-muted">Together</div>
      <AggregateResult {...props} />
    </div>
  );
}
