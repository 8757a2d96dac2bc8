import type { RefitState, RuleTableActions } from "../generated/protocol";
import { formatCount } from "../shared/format";
import { useActions } from "../shared/widget";

/** The offer to refit after an edit, or the progress of a refit. */
export function RefitBar(refit: RefitState) {
  const { target, stale_count, has_learner, lock_count, training_note, button_suffix, progress } =
    refit;
  const dispatch = useActions<RuleTableActions>();
  if (progress !== null) {
    return (
      <div class="fw-row fw-card">
        Refitting <progress aria-label="Refit" value={progress} />
        <button type="button" data-once onClick={() => dispatch("stop_refit")}>
          Stop and keep the best
        </button>
      </div>
    );
  }
  if (refit.is_running) {
    return (
      <div class="fw-row fw-card">
        Refitting {target} <progress aria-label="Refit" />
        <span class="fw-muted">You can keep editing.</span>
      </div>
    );
  }
  const isRefitDue = stale_count > 0 || !!refit.reason;
  if (!isRefitDue && !lock_count) return null;
  return (
    <div class="fw-row fw-card fw-refit">
      <span>
        {stale_count > 0 && `${formatCount(stale_count, "rule")} stale. `}
        {refit.reason && `${refit.reason} `}
        {lock_count > 0 && `${lock_count} locked. `}
        <span class="fw-muted">{training_note}</span>
      </span>
      {isRefitDue && target && (
        <button type="button" class="fw-primary" data-once onClick={() => dispatch("refit")}>
          Refit {target}
          {button_suffix}
        </button>
      )}
      {has_learner && (
        <button
          type="button"
          title="Run the model's learner from this system, keeping what is locked"
          data-once
          onClick={() => dispatch("start_refit")}
        >
          {lock_count ? "Refit the rest" : "Refit everything"}
          {button_suffix}
        </button>
      )}
    </div>
  );
}
