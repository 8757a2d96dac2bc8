// Renders the marks of a `ChartSpec` as SVG.
import type { Mark } from "../generated/protocol";
import type { Scale } from "./axes";

interface MarkContext {
  x: Scale;
  y: Scale;
  /** The id of the chart's `HatchPattern`. */
  hatchId?: string;
}

export function HatchPattern({ id }: { id: string }) {
  return (
    <pattern
      id={id}
      width={7}
      height={7}
      patternUnits="userSpaceOnUse"
      patternTransform="rotate(45)"
    >
      <path d="M0 0V7" stroke="currentColor" stroke-opacity={0.45} stroke-width={2} />
    </pattern>
  );
}

/** Return the indices of each run of consecutive finite values. */
function findFiniteRuns(values: Float64Array) {
  const runs: number[][] = [[]];
  values.forEach(
    (value, i) => void (Number.isFinite(value) ? runs.at(-1)?.push(i) : runs.push([])),
  );
  return runs.filter((run) => run.length);
}

const isInDomain = (scale: Scale, value: number) =>
  value >= scale.domain()[0] && value <= scale.domain()[1];

function MarkShape({ mark, x, y, hatchId }: MarkContext & { mark: Mark }) {
  if (mark.kind === "image") {
    const [[left, right], [bottom, top]] = [x.range(), y.range()];
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    return <image href={mark.source} preserveAspectRatio="none" {...box} />;
  }
  const formatPoint = (i: number, yValues: Float64Array) =>
    `${x(mark.x[i]).toFixed(1)},${y(yValues[i]).toFixed(1)}`;
  const formatPoints = (run: number[], yValues: Float64Array) =>
    run.map((i) => formatPoint(i, yValues)).join(" ");
  if (mark.kind === "line") {
    const d = findFiniteRuns(mark.y).map((run) => `M${formatPoints(run, mark.y)}`);
    const strokeAttributes = {
      "stroke-width": mark.width,
      "stroke-dasharray": mark.dash || undefined,
    };
    return (
      <path
        d={d.join("")}
        fill="none"
        stroke={mark.color}
        stroke-linejoin="round"
        {...strokeAttributes}
      />
    );
  }
  const fillAttributes = {
    fill: mark.color === "hatch" ? `url(#${hatchId})` : mark.color,
    "fill-opacity": mark.opacity,
  };
  if (mark.kind === "band") {
    const buildBandPath = (run: number[]) =>
      `M${formatPoints(run, mark.high)} ${formatPoints(run.toReversed(), mark.low)}Z`;
    return <path d={findFiniteRuns(mark.high).map(buildBandPath).join("")} {...fillAttributes} />;
  }
  const indices = [...mark.x.keys()];
  if (mark.kind === "boxes") {
    const buildBoxPath = (i: number) =>
      `M${formatPoint(i, mark.y)}H${x(mark.right[i]).toFixed(1)}V${y(mark.top[i]).toFixed(1)}H${x(mark.x[i]).toFixed(1)}Z`;
    return <path d={indices.map(buildBoxPath).join("")} {...fillAttributes} />;
  }
  const r = mark.radius;
  const d = indices
    .filter((i) => isInDomain(x, mark.x[i]) && isInDomain(y, mark.y[i]))
    .map(
      (i) =>
        `M${formatPoint(i, mark.y)}m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
    );
  const stroke = mark.opacity === 1 ? mark.ring || "var(--fw-background)" : "none";
  return <path class="fw-dots" style={{ stroke }} d={d.join("")} {...fillAttributes} />;
}

export function Marks({ marks, ...scales }: MarkContext & { marks: Mark[] }) {
  // Clamp y, so that out-of-range values do not overlap the labels.
  const clampedY = scales.y.copy().clamp(true);
  return (
    <>
      {marks.map((mark, i) => (
        <MarkShape key={i} mark={mark} {...scales} y={clampedY} />
      ))}
    </>
  );
}
