import type { Metric, RecoveryState, StripState, ViewActions } from "../generated/protocol";
import { IconButton } from "./controls";
import { formatCount, formatDegree, formatNumber } from "./format";
import type { Dispatch } from "./kernel";

export const formatScore = (metric: Metric, value: number | null) =>
  metric.higher_is_better ? formatDegree(value, 3) : formatNumber(value);

/** A score difference. The arrow shows its sign, and the colour whether it is an improvement. */
export function ScoreChange(props: { metric: Metric; from: number | null; to: number | null }) {
  const { metric, from, to } = props;
  if (from === null || to === null || formatScore(metric, from) === formatScore(metric, to))
    return null;
  const magnitude = Math.abs(to - from);
  return (
    <span class={`fw-change ${to > from === metric.higher_is_better ? "fw-success" : "fw-danger"}`}>
      {to > from ? "▲" : "▼"} {formatScore(metric, +magnitude.toPrecision(3))}
    </span>
  );
}

export function describeRecovery({ edit_count, saved_at, is_same_model }: RecoveryState) {
  const options = { dateStyle: "medium", timeStyle: "short" } as const;
  const time = new Date(1000 * saved_at).toLocaleString(undefined, options);
  return `${formatCount(edit_count, "edit")}${is_same_model ? "" : " of another model"} from ${time}`;
}

type StripProps = StripState & { dispatch: Dispatch<ViewActions> };

/** Offers that need a decision: edits to restore, or a step that did not become current. */
function StripPrompts({ offers: [offer, ...others], notice, dispatch }: StripProps) {
  return (
    <>
      {offer && (
        <div class="fw-prompt">
          <span>
            <b>{describeRecovery(offer)}</b> can be restored. Latest: {offer.last_edit}.
            {others.length > 0 && ` The History tab lists ${others.length} more.`}
          </span>
          <button
            type="button"
            class="fw-primary"
            onClick={() => dispatch("restore_recovery", { filename: offer.filename })}
          >
            Restore
          </button>
          <button type="button" onClick={() => dispatch("dismiss_recoveries")}>
            Not now
          </button>
        </div>
      )}
      {notice && (
        <div class="fw-prompt">
          <span>{notice.message}</span>
          <button type="button" onClick={() => dispatch("jump_to_step", { index: notice.index })}>
            Go to step {notice.index}
          </button>
          <button type="button" onClick={() => dispatch("dismiss_notice")}>
            Stay here
          </button>
        </div>
      )}
    </>
  );
}

export function ScoreStrip(props: StripProps) {
  const { size_text, undo_description: undo, redo_description: redo, scores, dispatch } = props;
  const { save, remarks, rows_label, has_learned_rows } = props;
  return (
    <div class="fw-strip">
      {scores && (
        <div class="fw-scores">
          {scores.metric && (
            <>
              <div class="fw-current">
                <div class="fw-stat-label">{scores.metric.name}</div>
                <div class="fw-stat-value">
                  {formatScore(scores.metric, scores.current)}{" "}
                  <ScoreChange metric={scores.metric} from={scores.previous} to={scores.current} />
                </div>
              </div>
              <div>
                <div class="fw-stat-label">Previous</div>
                <div class="fw-stat-value">{formatScore(scores.metric, scores.previous)}</div>
              </div>
              <div>
                <div class="fw-stat-label">Original</div>
                <div class="fw-stat-value">{formatScore(scores.metric, scores.original)}</div>
              </div>
            </>
          )}
          <div title="Rows whose prediction the last edit changed">
            <div class="fw-stat-label">Changed</div>
            <div class="fw-stat-value">{formatCount(scores.changed, "row")}</div>
          </div>
          <div title="Rows on which no rule fires">
            <div class="fw-stat-label">Uncovered</div>
            <div class={`fw-stat-value ${scores.uncovered ? "fw-danger" : ""}`}>
              {formatCount(scores.uncovered, "row")}
            </div>
          </div>
        </div>
      )}
      <div class="fw-summary fw-muted">
        <div>{size_text}</div>
        <div>
          {!scores && "No data to score edits on"}
          {scores?.sample && `a sample of ${formatCount(scores.sample, "row")}`}
        </div>
      </div>
      <div class="fw-undo">
        <IconButton
          icon="undo"
          label={undo ? `Undo: ${undo}` : "Undo"}
          disabled={!undo}
          onClick={() => dispatch("undo")}
        />
        <IconButton
          icon="redo"
          label={redo ? `Redo: ${redo}` : "Redo"}
          disabled={!redo}
          onClick={() => dispatch("redo")}
        />
      </div>
      <div class="fw-status">
        {scores && <span class={has_learned_rows ? "fw-learned" : ""}>Scored on {rows_label}</span>}
        {remarks.map((remark) => (
          <span key={remark}>{remark}</span>
        ))}
        <span class={save.has_failed ? "fw-danger" : "fw-align-end"} title={save.path}>
          {save.text}
        </span>
      </div>
      <StripPrompts {...props} />
    </div>
  );
}
