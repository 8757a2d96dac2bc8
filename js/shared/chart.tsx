// Renders a `ChartSpec`: axes, marks and their labels.

import { scaleLinear } from "d3-scale";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { AxisSpec, ChartSpec, LineMark, Mark } from "../generated/protocol";
import {
  CHARACTER_WIDTH,
  computeTicks,
  computeXTicks,
  estimateMaxTextWidth,
  type Scale,
  type Tick,
  useWidth,
  XAxis,
  YAxis,
} from "./axes";
import { Swatch } from "./controls";
import { formatNumber, truncateText } from "./format";
import { useUniqueId } from "./ids";
import { layoutLabels } from "./labels";
import { HatchPattern, Marks } from "./marks";

const LINE_HEIGHT = 14;

/** Return the axis's explicit ticks, with labels truncated to `maxLength`. */
const getCustomTicks = ({ ticks }: AxisSpec, maxLength: number) =>
  ticks?.map(([value, text]): Tick => [value, truncateText(text, maxLength)]);

/** Return the rightmost finite y of a line, whose x may be ascending or descending. */
const findRightmostY = ({ x, y }: LineMark) =>
  x[0] > x[x.length - 1] ? y.find(Number.isFinite) : y.findLast(Number.isFinite);

/** Return the labelled lines, each with a non-overlapping label position `top` near its end. */
function layoutLineLabels(marks: Mark[], y: Scale) {
  const lines = marks.flatMap((mark) => (mark.kind === "line" && mark.label ? [mark] : []));
  const [bottom, top] = y.range();
  const centers = layoutLabels(
    lines.map((line) => y(findRightmostY(line) ?? y.domain()[0])),
    lines.map(() => LINE_HEIGHT),
    [top + 4 - LINE_HEIGHT / 2, bottom + LINE_HEIGHT / 2],
  );
  return lines.map((line, i) => ({ ...line, top: centers[i] }));
}

function ChartLegend({ chart: { legend, colorbar } }: { chart: ChartSpec }) {
  return (
    <span class="fw-row fw-legend">
      {colorbar && (
        <span class="fw-row">
          {formatNumber(colorbar.range[0], colorbar.range)}
          <i
            class="fw-colorbar"
            style={{ background: `linear-gradient(to right, ${colorbar.colors})` }}
          />
          {formatNumber(colorbar.range[1], colorbar.range)}
        </span>
      )}
      {legend.map(([name, color]) => (
        <span key={name} class={color === "hatch" ? "fw-hatched" : undefined}>
          <Swatch color={color}>{truncateText(name, 24)}</Swatch>
        </span>
      ))}
    </span>
  );
}

interface ChartProps {
  chart: ChartSpec;
  height?: number;
  /** Replaces the title. */
  heading?: ComponentChildren;
  /** Renders interactive elements above the marks. */
  renderOverlay?: (x: Scale, y: Scale) => ComponentChildren;
}

export function Chart({ chart, height = 230, heading, renderOverlay }: ChartProps) {
  const [containerRef, width] = useWidth();
  const hatchId = useUniqueId();
  const [x, y, plotContent] = useMemo(() => {
    const yTicks = getCustomTicks(chart.y, 14) ?? computeTicks(chart.y.range, height / 55);
    const y = scaleLinear(chart.y.range, [height - (chart.x.ticks?.length === 0 ? 24 : 40), 8]);
    const labels = layoutLineLabels(chart.marks, y);
    const names = labels.map(({ label }) => truncateText(label, 14));
    const left = 28 + Math.max(estimateMaxTextWidth(yTicks.map(([, text]) => text)), 20);
    const right = width - (labels.length ? 22 + estimateMaxTextWidth(names) : 14);
    const x = scaleLinear(chart.x.range, [left, right]);
    const maxLength = Math.floor((right - left) / (chart.x.ticks?.length ?? 1) / CHARACTER_WIDTH);
    const xTicks = getCustomTicks(chart.x, Math.max(5, maxLength)) ?? computeXTicks(x, 85);
    const [bottom, top] = y.range();
    const plotContent = (
      <g>
        <HatchPattern id={hatchId} />
        <YAxis x={x} y={y} ticks={yTicks} grid={chart.marks[0]?.kind !== "image"} />
        <XAxis x={x} y={y} ticks={xTicks} />
        <text x={(left + right) / 2} y={height - 5} text-anchor="middle">
          {truncateText(chart.x.title, Math.floor((right - left) / CHARACTER_WIDTH))}
        </text>
        <text transform={`translate(12,${(top + bottom) / 2}) rotate(-90)`} text-anchor="middle">
          {truncateText(chart.y.title, Math.floor((bottom - top) / CHARACTER_WIDTH))}
        </text>
        <Marks marks={chart.marks} x={x} y={y} hatchId={hatchId} />
        {labels.map(({ color, top }, i) => (
          <text
            key={i}
            class="fw-line-label"
            x={right + 9}
            y={top}
            dy="0.32em"
            style={{ "--color": color }}
          >
            {names[i]}
          </text>
        ))}
      </g>
    );
    return [x, y, plotContent] as const;
  }, [chart, width, height, hatchId]);
  return (
    <div ref={containerRef} class="fw-graph">
      <div class="fw-row fw-heading">
        {heading ?? <b>{chart.title}</b>}
        <ChartLegend chart={chart} />
      </div>
      <svg role="group" aria-label={chart.title} width="100%" height={height}>
        {plotContent}
        {renderOverlay?.(x, y)}
      </svg>
    </div>
  );
}
