// The Pareto front's chart and menu, shared by the widget and the HTML export.

import { useState } from "preact/hooks";
import type { FrontState, SolutionPreview } from "../generated/protocol";
import type { Scale } from "../shared/axes";
import { Chart } from "../shared/chart";
import { Select } from "../shared/controls";
import { formatCount, formatDegree } from "../shared/format";
import { useCoalescedRequests } from "../shared/gestures";
import { RuleText } from "../shared/rule";

/** The maximum distance from the pointer to the solution that it selects. */
const HIT_RADIUS_PX = 24;

interface SolutionOverlayProps extends FrontState {
  x: Scale;
  y: Scale;
  hoveredIndex?: number;
  onHover: (index?: number) => unknown;
  onLoad: (index: number) => unknown;
}

/** Marks the current and the hovered solution, and finds the one nearest to the pointer. */
function SolutionOverlay({ x, y, current_index, hoveredIndex, ...props }: SolutionOverlayProps) {
  const { condition_counts, score_series, onHover, onLoad } = props;
  const [bottom, top] = y.range();
  const points = score_series.flatMap(([, scores]) =>
    scores.map((score, index) => ({ index, cx: x(condition_counts[index]), cy: y(score) })),
  );
  function findSolution(event: MouseEvent) {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    const distances = points.map(({ cx, cy }) =>
      Math.hypot(event.clientX - left - cx, event.clientY - top - cy),
    );
    const minDistance = Math.min(...distances);
    return minDistance <= HIT_RADIUS_PX ? points[distances.indexOf(minDistance)].index : undefined;
  }
  return (
    <>
      {current_index !== null && (
        <path
          class="fw-current-size"
          d={`M${x(condition_counts[current_index])},${top}V${bottom}`}
        />
      )}
      {points.map(({ index, ...center }, i) => (
        <circle
          key={i}
          class="fw-solution"
          data-hovered={index === hoveredIndex}
          r={7}
          {...center}
        />
      ))}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the menu is the keyboard's control */}
      <rect
        width="100%"
        height="100%"
        fill="transparent"
        cursor={hoveredIndex === undefined ? undefined : "pointer"}
        onPointerMove={(event) => onHover(findSolution(event))}
        onPointerLeave={() => onHover()}
        onClick={(event) => {
          const index = findSolution(event);
          if (index !== undefined) onLoad(index);
        }}
      />
    </>
  );
}

function PreviewTooltip(props: FrontState & SolutionPreview & { index: number }) {
  const { solution_labels, score_series, index, rules, rule_count } = props;
  const scoreTexts = score_series.map(
    ([name, scores]) => `${name} ${formatDegree(scores[index], 3)}`,
  );
  return (
    <div class="fw-preview" role="tooltip">
      <b>{solution_labels[index]}</b> <span class="fw-muted">· {scoreTexts.join(", ")}</span>
      {rules.map((tokens, i) => (
        <div key={i}>
          <RuleText tokens={tokens} />
        </div>
      ))}
      {rule_count > rules.length && (
        <div class="fw-muted">and {formatCount(rule_count - rules.length, "more rule")}</div>
      )}
    </div>
  );
}

interface ParetoFrontPlotProps extends FrontState {
  getPreview: (index: number) => Promise<SolutionPreview | null>;
  onLoad: (index: number) => unknown;
}

export function ParetoFrontPlot({ getPreview, onLoad, ...front }: ParetoFrontPlotProps) {
  const { current_index } = front;
  const previewRequests = useCoalescedRequests();
  const [hoveredIndex, setHoveredIndex] = useState<number>();
  const [preview, setPreview] = useState<SolutionPreview & { index: number }>();
  function onHover(index?: number) {
    if (index === hoveredIndex) return;
    setHoveredIndex(index);
    if (index === undefined) return;
    previewRequests.send(async () => {
      const result = await getPreview(index);
      if (result) setPreview({ ...result, index });
    });
  }
  const options = front.solution_labels.map((text, index) => [String(index), text] as const);
  const heading = (
    <>
      <span class="fw-title">Size against score</span>
      <span class="fw-align-end">
        <Select
          label="Pareto solution"
          value={String(current_index ?? "")}
          options={current_index === null ? [["", "Load a solution…"], ...options] : options}
          onChange={(index) => index && onLoad(+index)}
        />
      </span>
    </>
  );
  return (
    <div class="fw-stack fw-front">
      <Chart
        chart={front.chart}
        height={290}
        heading={heading}
        renderOverlay={(x, y) => (
          <SolutionOverlay {...front} {...{ x, y, hoveredIndex, onHover, onLoad }} />
        )}
      />
      <p class="fw-muted">
        Point at a solution to read its rules. Click to load it.
        {!front.has_held_out_scores &&
          " Training scores flatter large systems: explore with held-out rows to choose."}
      </p>
      {preview && preview.index === hoveredIndex && <PreviewTooltip {...front} {...preview} />}
    </div>
  );
}
