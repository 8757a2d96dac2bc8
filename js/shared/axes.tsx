import { type ScaleLinear, scaleLinear, scaleUtc } from "d3-scale";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatDate, MILLISECONDS_PER_DAY } from "./dates";
import { countExtraDigits } from "./format";

export type Scale = ScaleLinear<number, number>;

/** Return a ref and the observed width in pixels of the element that it is attached to. */
export function useWidth(initialWidth = 640) {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(initialWidth);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      // Resizing inside the observer's own callback makes browsers report a loop.
      if (contentRect.width) requestAnimationFrame(() => setWidth(Math.floor(contentRect.width)));
    });
    const element = ref.current as Element;
    observer.observe(element);
    // The observer reports only after a frame, which would be painted at `initialWidth`.
    setWidth(Math.floor(element.getBoundingClientRect().width) || initialWidth);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

export type Tick = [value: number, text: string];

/** Return ticks at calendar boundaries, labelled without the parts that they all lack. */
function computeDateTicks(range: number[], tickCount: number): Tick[] {
  const dates = scaleUtc()
    .domain(range.map((days) => days * MILLISECONDS_PER_DAY))
    .ticks(tickCount);
  const ticks = dates.map(
    (date): Tick => [+date / MILLISECONDS_PER_DAY, formatDate(+date / MILLISECONDS_PER_DAY, 0)],
  );
  const suffix = ["-01-01", "-01"].find((end) => ticks.every(([, text]) => text.endsWith(end)));
  // Within days, a label is the time, or the date at midnight.
  return ticks.map(([days, text]) => [
    days,
    suffix ? text.slice(0, -suffix.length) : text.replace(/.* /, ""),
  ]);
}

/** Return approximately `tickCount` ticks at round values in `range`. */
export function computeTicks(range: number[], tickCount: number, unit = ""): Tick[] {
  if (unit === "date") return computeDateTicks(range, tickCount);
  const scale = scaleLinear(range, [0, 1]);
  const magnitude = Math.max(...range.map(Math.abs));
  // On a narrow range an exponent would save no digits.
  const exponentThreshold = countExtraDigits(range) > 2 ? 1e16 : 1e7;
  const formatTick = scale.tickFormat(
    tickCount,
    magnitude >= exponentThreshold || magnitude < 1e-3 ? "~e" : "~f",
  );
  return scale.ticks(tickCount).map((tick) => [tick, tick ? formatTick(tick) : "0"]);
}

/** Mean character width in pixels. */
export const CHARACTER_WIDTH = 6.6;

export const estimateMaxTextWidth = (texts: string[]) =>
  CHARACTER_WIDTH * Math.max(0, ...texts.map((text) => text.length));

/** Return ticks approximately `spacing` pixels apart, or fewer if their labels would overlap. */
export function computeXTicks(x: Scale, spacing: number, unit = ""): Tick[] {
  const [left, right] = x.range();
  for (let tickCount = Math.max(2, (right - left) / spacing); ; tickCount--) {
    const ticks = computeTicks(x.domain(), tickCount, unit);
    const gap = ticks.length > 1 ? x(ticks[1][0]) - x(ticks[0][0]) : Infinity;
    if (tickCount < 2 || gap >= 1.5 * estimateMaxTextWidth(ticks.map(([, text]) => text)))
      return ticks;
  }
}

interface AxisProps {
  x: Scale;
  y: Scale;
  ticks: Tick[];
}

/** The horizontal axis with its tick labels. */
export function XAxis({ x, y, ticks }: AxisProps) {
  const [left, right] = x.range();
  // Shift a long label at either end inwards, so that it fits the margin.
  const getLabelOffset = (value: number, halfWidth: number) =>
    Math.max(halfWidth - x(value), Math.min(0, right + 12 - halfWidth - x(value)));
  return (
    <g class="fw-axis" transform={`translate(0,${y.range()[0]})`}>
      <line x1={left} x2={right} />
      {ticks.map(([value, text]) => (
        <g key={value} transform={`translate(${x(value)},0)`}>
          <line y2={4} />
          <text
            x={getLabelOffset(value, estimateMaxTextWidth([text]) / 2)}
            y={18}
            text-anchor="middle"
          >
            {text}
          </text>
        </g>
      ))}
    </g>
  );
}

/** The vertical axis's tick labels, with optional horizontal grid lines. */
export function YAxis({ x, y, ticks, grid = true }: AxisProps & { grid?: boolean }) {
  const [left, right] = x.range();
  return (
    <g class="fw-axis fw-grid">
      {ticks.map(([value, text]) => (
        <g key={value} transform={`translate(0,${y(value)})`}>
          {grid && <line x1={left} x2={right} />}
          <text x={left - 8} dy="0.32em" text-anchor="end">
            {text}
          </text>
        </g>
      ))}
    </g>
  );
}
