// The distribution of a variable in the dataset.
import type { HistogramState } from "../generated/protocol";
import type { Scale } from "../shared/axes";
import { Swatch } from "../shared/controls";
import { formatCount, formatInteger } from "../shared/format";

const MAX_LEVELS = 12;

const sumBinCounts = ({ series }: HistogramState, bin: number, seriesCount = series.length) =>
  series.slice(0, seriesCount).reduce((sum, { counts }) => sum + counts[bin], 0);

export function HistogramBars({
  histogram,
  x,
  y,
}: {
  histogram: HistogramState;
  x: Scale;
  y: Scale;
}) {
  const edges = histogram.edges as number[];
  const maxCount = Math.max(1, ...edges.slice(1).map((_, bin) => sumBinCounts(histogram, bin)));
  const getStackTop = (bin: number, seriesCount: number) =>
    y((0.62 * sumBinCounts(histogram, bin, seriesCount)) / maxCount);
  return (
    <g class="fw-histogram">
      {histogram.series.map(({ name, color, counts }, seriesIndex) => {
        const buildBarPath = (bin: number) =>
          `M${x(edges[bin]) + 0.5},${getStackTop(bin, seriesIndex)}V${getStackTop(bin, seriesIndex + 1)}H${x(edges[bin + 1]) - 0.5}V${getStackTop(bin, seriesIndex)}Z`;
        return (
          <path
            key={name}
            fill={color}
            d={counts.map((n, i) => (n ? buildBarPath(i) : "")).join("")}
          />
        );
      })}
    </g>
  );
}

/** Row counts of the most frequent levels of a categorical variable. */
export function LevelCounts({
  levels,
  histogram,
}: {
  levels: string[];
  histogram: HistogramState | null;
}) {
  const totals = levels.map((_, bin) => (histogram ? sumBinCounts(histogram, bin) : 0));
  const mostFrequentBins = [...totals.keys()]
    .sort((a, b) => totals[b] - totals[a])
    .slice(0, MAX_LEVELS);
  const maxTotal = totals[mostFrequentBins[0]] || 1;
  return (
    <div class="fw-levels">
      {mostFrequentBins.map((bin) => [
        <span key={`name ${bin}`}>{levels[bin]}</span>,
        <div key={bin}>
          {histogram?.series.map(({ name, color, counts }) => (
            <i
              key={name}
              style={{ width: `${(85 * counts[bin]) / maxTotal}%`, background: color }}
            />
          ))}
          {histogram && <span class="fw-muted">{formatInteger(totals[bin])}</span>}
        </div>,
      ])}
      {totals.length > MAX_LEVELS && <span>and {totals.length - MAX_LEVELS} more</span>}
    </div>
  );
}

export function HistogramLegend({ histogram }: { histogram: HistogramState | null }) {
  return (
    <span class="fw-row fw-muted fw-histogram-legend">
      {histogram?.output && <span>{histogram.output}:</span>}
      {histogram?.series.map(({ name, color }) => (
        <Swatch key={name} color={color}>
          {name}
        </Swatch>
      ))}
      {!!histogram?.missing_count && (
        <span>{formatCount(histogram.missing_count, "row")} missing</span>
      )}
      {!!histogram?.outlier_count && (
        <span>{formatCount(histogram.outlier_count, "row")} off the chart</span>
      )}
    </span>
  );
}
