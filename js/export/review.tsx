// The report's sections on scores and effects, and on the edits.

import type { ExportContent, ExportedReview, PerformanceState } from "../generated/protocol";
import { ConfusionTable, ImportanceTable, ScoreTable, SubgroupTable } from "../review/tables";
import { ThresholdMarker } from "../review/threshold";
import { Chart } from "../shared/chart";

function PerformanceSections(props: PerformanceState & { suffix: string }) {
  const { scores, calibration, calibration_note, confusion, threshold, subgroups, suffix } = props;
  const costs = scores.costs.map(([label, cost]) => `${cost} on an actual ${label}`);
  const hasCosts = scores.costs.some(([, cost]) => cost !== 1);
  return (
    <>
      <section class="fw-no-page-break">
        <h2>Scores{suffix}</h2>
        <ScoreTable scores={scores} />
        <p class="fw-muted fw-note">
          {scores.notes.join(" ")}{" "}
          {confusion && `An error costs ${hasCosts ? costs.join(", ") : 1}.`}
        </p>
      </section>
      <div class="fw-sections fw-grid-pairs">
        <div>
          <Chart chart={calibration} />
          <p class="fw-muted fw-note">{calibration_note}</p>
        </div>
        {threshold && (
          <Chart
            chart={threshold.chart}
            renderOverlay={(x, y) =>
              threshold.value !== null && <ThresholdMarker value={threshold.value} x={x} y={y} />
            }
          />
        )}
        {confusion && (
          <div data-wide={confusion.labels.length > 4}>
            <b>Confusion matrix</b>
            <ConfusionTable {...confusion} />
          </div>
        )}
      </div>
      {subgroups.rows.length > 0 && (
        <section class="fw-no-page-break">
          <h2>
            {scores.metric.name} by {subgroups.column}
          </h2>
          <SubgroupTable {...{ subgroups, scores }} />
          {subgroups.hidden_count > 0 && (
            <p class="fw-muted fw-note">
              Left out, because they have too few rows: {subgroups.hidden_count} of the groups.
            </p>
          )}
        </section>
      )}
    </>
  );
}

export function ReviewSections(props: ExportedReview & { namesOutput: boolean }) {
  const { output, performance, effects } = props;
  const suffix = props.namesOutput ? ` for ${output}` : "";
  return (
    <>
      {performance && <PerformanceSections {...performance} suffix={suffix} />}
      <section class="fw-no-page-break">
        <h2>Importance and effects{suffix}</h2>
        <p class="fw-muted fw-note">{effects.note}</p>
        <ImportanceTable importances={effects.importances} />
      </section>
      <div class="fw-sections fw-grid-pairs">
        {effects.charts.map((chart) => (
          <Chart key={chart.title} chart={chart} height={chart.y.ticks ? 230 : 200} />
        ))}
      </div>
    </>
  );
}

export function EditSections({ edits, metric_name, differences }: ExportContent) {
  return (
    <section>
      <h2>Edits</h2>
      <table class="fw-edits">
        <thead>
          <tr>
            <th>Step</th>
            <th>Edit</th>
            <th>Note</th>
            {metric_name && <th class="fw-number">{metric_name}</th>}
          </tr>
        </thead>
        <tbody>
          {edits.map(({ index, description, note, score, rows, is_applied }) => (
            <tr key={index} class={is_applied ? undefined : "fw-muted"}>
              <td class="fw-number">{index}</td>
              <td>
                {description} {!is_applied && <i>(not in this system)</i>}
              </td>
              <td>{note}</td>
              {metric_name && (
                <td class="fw-edit-score">
                  {score}
                  {score && <div class="fw-muted fw-note">on {rows}</div>}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {differences.length > 0 && (
        <>
          <h3>Differences from the original</h3>
          <ul>
            {differences.map((line, index) => (
              <li key={index}>{line}</li>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}
