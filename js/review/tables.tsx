// The tables of a review. Stateless; the HTML report reuses them.

import type { ComponentChildren } from "preact";
import type {
  ConfusionSection,
  EffectSection,
  Metric,
  ScoreSection,
  SubgroupSection,
} from "../generated/protocol";
import { type ConfusionCell, ConfusionGrid } from "../shared/confusion";
import { ValueBar } from "../shared/controls";
import { formatDegree, formatInteger, formatNumber, formatPercent } from "../shared/format";

/** Scores of the order of 1 have fixed decimals, so that columns align. */
const hasFixedDecimals = (value: number) =>
  value === 0 || (Math.abs(value) >= 0.01 && Math.abs(value) < 10);

export const formatScoreValue = (value: number | null) =>
  value === null || hasFixedDecimals(value) ? formatDegree(value, 3) : formatNumber(value);

function ScoreDifference({ metric, from, to }: { metric: Metric; from: number; to: number }) {
  if (from === null || to === null || formatScoreValue(from) === formatScoreValue(to)) return null;
  const magnitude = Math.abs(to - from);
  return (
    <span class={`fw-change ${to > from === metric.higher_is_better ? "fw-success" : "fw-danger"}`}>
      {to > from ? "▲" : "▼"}{" "}
      {hasFixedDecimals(to) ? formatDegree(magnitude, 3) : formatNumber(magnitude, undefined, 3)}
    </span>
  );
}

function ModelHeadings({ models, current_index }: ScoreSection) {
  return (
    <>
      {models.map((name, index) => (
        <th key={name} class="fw-number" data-current={index === current_index}>
          {name}
        </th>
      ))}
    </>
  );
}

/** One cell for each model. The current step's cell shows its change from the step before. */
function ScoreCells(props: { metric: Metric; values: number[]; currentIndex: number }) {
  const { metric, values, currentIndex } = props;
  return (
    <>
      {values.map((value, index) => (
        <td key={index} class="fw-number" data-current={index === currentIndex}>
          {index === currentIndex && index > 0 && (
            <ScoreDifference metric={metric} from={values[index - 1]} to={value} />
          )}{" "}
          {formatScoreValue(value)}
        </td>
      ))}
    </>
  );
}

export function ScoreTable(props: {
  scores: ScoreSection;
  /** Replaces a metric's name with a control that selects it. */
  renderName?: (metric: Metric) => ComponentChildren;
}) {
  const { scores, renderName } = props;
  return (
    <table class="fw-scoretable">
      <thead>
        <tr>
          <th>Score</th>
          <ModelHeadings {...scores} />
        </tr>
      </thead>
      <tbody>
        {scores.rows.map(({ metric, values }) => (
          <tr key={metric.name} aria-current={!!renderName && metric.name === scores.metric.name}>
            <td class="fw-label-cell">{renderName?.(metric) ?? metric.name}</td>
            <ScoreCells {...{ metric, values }} currentIndex={scores.current_index} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function SubgroupTable(props: { subgroups: SubgroupSection; scores: ScoreSection }) {
  const { subgroups, scores } = props;
  const hasEdit = scores.current_index > 0;
  const formatMean = (mean: number) =>
    subgroups.means_are_shares ? formatPercent(mean) : formatNumber(mean);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must take the focus
    <section class="fw-scroll" tabIndex={0} aria-label="Scores by subgroup">
      <table class="fw-scoretable fw-subgroups">
        <thead>
          <tr>
            <th class="fw-label-cell">{subgroups.column}</th>
            <th class="fw-number">Rows</th>
            {subgroups.mean_headings.map((heading) => (
              <th key={heading} class="fw-wrapped">
                {heading}
              </th>
            ))}
            {hasEdit && (
              <th class="fw-number" title="Rows whose prediction the last edit changed">
                Changed
              </th>
            )}
            <ModelHeadings {...scores} />
          </tr>
        </thead>
        <tbody>
          {subgroups.rows.map((row, index) => (
            <tr key={index}>
              <td class="fw-label-cell">{row.label}</td>
              <td class="fw-number">{formatInteger(row.row_count)}</td>
              {row.means.map((mean, i) => (
                <td key={i} class="fw-number">
                  {formatMean(mean)}
                </td>
              ))}
              {hasEdit && <td class="fw-number">{formatInteger(row.changed_count)}</td>}
              <ScoreCells
                metric={scores.metric}
                values={row.scores}
                currentIndex={scores.current_index}
              />
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function ConfusionTable(confusion: ConfusionSection) {
  const renderCount = ({ count, share }: ConfusionCell) => (
    <div class="fw-count">
      <b>{formatInteger(count)}</b>
      <small>{formatPercent(share)}</small>
    </div>
  );
  return <ConfusionGrid {...confusion} renderCell={renderCount} />;
}

export function ImportanceTable(props: {
  importances: EffectSection["importances"];
  selected?: string;
  onSelect?: (name: string) => unknown;
}) {
  const { importances, selected, onSelect } = props;
  const largest = importances[0]?.[1] || 1;
  return (
    <table class="fw-importance" aria-label="Importance">
      <tbody>
        {importances.map(([name, value]) => (
          <tr key={name} aria-current={name === selected}>
            <td class="fw-name" title={name}>
              {onSelect ? (
                <button type="button" class="fw-borderless fw-name" onClick={() => onSelect(name)}>
                  {name}
                </button>
              ) : (
                name
              )}
            </td>
            <td>
              <ValueBar value={value / largest}>{formatNumber(value, undefined, 2)}</ValueBar>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
