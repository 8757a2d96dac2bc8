// A variable's membership functions over its histogram. Stateless; the HTML export reuses it.

import { scaleLinear } from "d3-scale";
import type { ComponentChildren, SVGAttributes } from "preact";
import { useMemo } from "preact/hooks";
import type { SetState, VariableState } from "../generated/protocol";
import { computeTicks, computeXTicks, type Scale, useWidth, XAxis, YAxis } from "../shared/axes";
import { formatValue, truncateText } from "../shared/format";
import { layoutLabels } from "../shared/labels";
import { clamp } from "../shared/math";
import { getBounds, type Point, sampleCurve } from "../shared/shapes";
import { HistogramBars } from "./histogram";

const HEIGHT = 232;
const MARGIN = { top: 34, right: 16, bottom: 26, left: 36 };
/** With more sets than this, only the selected set is labelled. */
export const MAX_LABELS = 9;
const LABEL_CHARACTER_WIDTH = 7;

/** Return the x coordinate of the center of a curve's maximum. */
function findPeakCenter(points: Point[]) {
  const maxDegree = Math.max(...points.map(([, y]) => y));
  const plateau = points.filter(([, y]) => y >= maxDegree - 1e-6);
  return (plateau[0][0] + plateau[plateau.length - 1][0]) / 2;
}

interface SetCurveProps {
  set: SetState;
  selected: boolean;
  linked: boolean;
  attributes: SVGAttributes<SVGGElement>;
  x: Scale;
  y: Scale;
}

function SetCurve({ set, x, y, selected, linked, attributes }: SetCurveProps) {
  const [upper, lower, apex, area] = useMemo(() => {
    const [low, high] = x.domain();
    const formatPoints = (points: Point[]) =>
      points.map(([xValue, degree]) => `${x(xValue).toFixed(1)},${y(degree).toFixed(1)}`).join(" ");
    const [lowerPoints, upperPoints] = getBounds(set).map((shape) => sampleCurve(shape, low, high));
    const isType2 = "upper" in set;
    const baseline: Point[] = isType2
      ? lowerPoints
      : [
          [low, 0],
          [high, 0],
        ];
    // Omit segments at degree 0, which would cover the x axis.
    const buildLinePath = (points: Point[]) =>
      points
        .map(
          (point, i) =>
            `${point[1] > 1e-3 || points[i - 1]?.[1] > 1e-3 ? (i ? "L" : "M") : "M"}${formatPoints([point])}`,
        )
        .join("");
    const apexPoints = "apex" in set ? sampleCurve(set, low, high) : [];
    return [
      buildLinePath(upperPoints),
      isType2 ? buildLinePath(lowerPoints) : "",
      buildLinePath(apexPoints),
      formatPoints([...upperPoints, ...baseline.toReversed()]),
    ];
  }, [set, x, y]);
  return (
    <g
      class="fw-set"
      data-selected={selected}
      data-linked={linked}
      data-interval={"upper" in set}
      {...attributes}
    >
      <polygon class="fw-area" points={area} />
      <path class="fw-hit-area" d={upper} />
      <path class="fw-curve" d={upper} />
      {lower && <path class="fw-curve fw-lower" d={lower} />}
      {apex && <path class="fw-curve fw-apex" d={apex} />}
    </g>
  );
}

interface MembershipChartProps {
  variable: VariableState;
  /** Overrides the shapes of `variable`. */
  shapes?: SetState[];
  selected?: number;
  /** The sets to highlight, because they move with the active handle. */
  linkedSets?: number[];
  /** The variable's value in the explained row. */
  marker?: number | null;
  /** Return the attributes that make a set's curve or label draggable. */
  getSetAttributes?: (
    set: number,
    x: Scale,
    y: Scale,
    xValue?: number,
  ) => SVGAttributes<SVGGElement>;
  renderOverlay?: (x: Scale, y: Scale) => ComponentChildren;
}

export function MembershipChart({
  variable,
  selected,
  linkedSets = [],
  marker,
  getSetAttributes,
  renderOverlay,
  ...props
}: MembershipChartProps) {
  const { name, range, zoom, unit, sets, histogram } = variable;
  const shapes = props.shapes ?? sets.map((set) => set.shape);
  const [containerRef, width] = useWidth();
  const [start, end] = zoom ?? range;
  const padding = (end - start) * 0.03;
  const low = Math.min(start, histogram?.edges?.[0] ?? start) - padding;
  const high = Math.max(end, histogram?.edges?.at(-1) ?? end) + padding;
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const x = useMemo(() => scaleLinear([low, high], [left, right]), [low, high, left, right]);
  const y = useMemo(() => scaleLinear([0, 1], [HEIGHT - MARGIN.bottom, MARGIN.top]), []);
  const bars = useMemo(
    () => histogram && <HistogramBars {...{ histogram, x, y }} />,
    [histogram, x, y],
  );

  const hasTooManyLabels = sets.length > MAX_LABELS;
  const labelledIndices = [...sets.keys()].filter((i) => !hasTooManyLabels || i === selected);
  const maxLabelLength = Math.floor((width / labelledIndices.length - 22) / LABEL_CHARACTER_WIDTH);
  const texts = labelledIndices.map((i) => truncateText(sets[i].name, maxLabelLength));
  const widths = texts.map((text) => text.length * LABEL_CHARACTER_WIDTH + 22);
  const peakCenters = labelledIndices.map((i) => {
    const shape = getBounds(shapes[i])[1];
    const points = sampleCurve(shape, low, high);
    // A set outside the zoom is labelled at the edge that is nearest to its peak.
    const isOutside = zoom && points.every(([, degree]) => degree < 1e-6);
    return clamp(findPeakCenter(isOutside ? sampleCurve(shape, ...range) : points), [low, high]);
  });
  const centers = layoutLabels(peakCenters.map(x), widths, [2, width - 2]);
  const markerText = formatValue(marker, range, unit);
  const markerEdge = width - Math.max(80, markerText.length * LABEL_CHARACTER_WIDTH + 22);
  const order = [...sets.keys()].sort((a, b) => +(a === selected) - +(b === selected));

  return (
    <div ref={containerRef}>
      <svg
        class="fw-chart"
        role="group"
        aria-label={`The sets of ${name}`}
        width="100%"
        height={HEIGHT}
        data-many-sets={hasTooManyLabels}
      >
        <YAxis x={x} y={y} ticks={computeTicks([0, 1], 2)} />
        {bars}
        <XAxis x={x} y={y} ticks={computeXTicks(x, 80, unit)} />
        {order.map((i) => (
          <SetCurve
            key={sets[i].name}
            set={shapes[i]}
            selected={i === selected}
            linked={linkedSets.includes(i)}
            x={x}
            y={y}
            attributes={{ style: { color: sets[i].color }, ...getSetAttributes?.(i, x, y) }}
          />
        ))}
        {marker != null && marker >= low && marker <= high && (
          <g class="fw-marker" transform={`translate(${x(marker)},0)`}>
            <line y1={y(0)} y2={y(1)} />
            <text
              y={y(0.8)}
              x={x(marker) > markerEdge ? -5 : 5}
              text-anchor={x(marker) > markerEdge ? "end" : "start"}
            >
              {markerText}
            </text>
          </g>
        )}
        {labelledIndices.map((i, k) => (
          <g
            key={sets[i].name}
            class="fw-label"
            style={{ color: sets[i].color }}
            data-selected={i === selected}
            transform={`translate(${centers[k]},13)`}
            {...getSetAttributes?.(i, x, y, peakCenters[k])}
          >
            <title>{sets[i].name}</title>
            <rect x={2 - widths[k] / 2} y={-10} width={widths[k] - 4} height={20} rx={10} />
            <text dy="0.34em" text-anchor="middle">
              {texts[k]}
            </text>
          </g>
        ))}
        {renderOverlay?.(x, y)}
      </svg>
    </div>
  );
}
