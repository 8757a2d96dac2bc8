import { useEffect } from "preact/hooks";
import type { AuditListActions, AuditListState, FindingState } from "../generated/protocol";
import chartsCss from "../shared/charts.css";
import { Pager, Swatch } from "../shared/controls";
import { ExplanationCard } from "../shared/explanation";
import { truncateText } from "../shared/format";
import { defineWidget, useActions } from "../shared/widget";
import css from "./style.css";

/** The pause after an edit before the searches run, so that they never delay a series of edits. */
const SEARCH_DELAY_MS = 700;

function FindingLinks({ index, kind, rules, variable, sets, has_example }: FindingState) {
  const dispatch = useActions<AuditListActions>();
  return (
    <span class="fw-row">
      {rules.map((name) => (
        <button
          key={name}
          type="button"
          title="Show in the rule table"
          onClick={() => dispatch("open_rule", { name })}
        >
          {truncateText(name, 20)}
        </button>
      ))}
      {variable !== null &&
        sets.map(([name, color]) => (
          <button
            key={name}
            type="button"
            title="Open in the editor"
            onClick={() => dispatch("open_set", { variable, name })}
          >
            <Swatch color={color}>{truncateText(name, 20)}</Swatch>
          </button>
        ))}
      {variable !== null && !sets.length && (
        <button type="button" onClick={() => dispatch("open_set", { variable })}>
          Open its sets
        </button>
      )}
      {has_example && (
        <button type="button" onClick={() => dispatch("explain_example", { index })}>
          {kind === "gap" ? "Close the gap…" : "Explain"}
        </button>
      )}
    </span>
  );
}

function FindingList({ findings }: { findings: FindingState[] }) {
  return (
    <div class="fw-findings">
      {findings.map((finding) => (
        <div key={finding.index}>
          <span class="fw-kind" data-kind={finding.kind}>
            {finding.is_fault ? finding.kind.replaceAll("-", " ") : "reversal"}
          </span>
          <span>{finding.message}</span>
          <FindingLinks {...finding} />
        </div>
      ))}
    </div>
  );
}

function AuditList({
  pagination,
  findings,
  fault_count,
  output_range_notes,
  pending_step,
  are_faults_pending,
  explanation,
}: AuditListState) {
  const faults = findings.filter((finding) => finding.is_fault);
  const reversals = findings.slice(faults.length);
  const dispatch = useActions<AuditListActions>();
  const isPending = pending_step !== null;
  useEffect(() => {
    if (!isPending) return;
    const timer = setTimeout(() => dispatch("run_searches"), SEARCH_DELAY_MS);
    return () => clearTimeout(timer);
  }, [pending_step]);
  return (
    <div class="fw-stack">
      <div class="fw-row">
        <span class="fw-title">Audit</span>
        {isPending && <span class="fw-muted">Updating…</span>}
        <span class="fw-align-end">
          <Pager
            {...pagination}
            noun="finding"
            onPageChange={(page) => dispatch("set_page", { page })}
          />
        </span>
      </div>
      {!fault_count && (
        <p inert={are_faults_pending}>
          <b class="fw-success">No faults found.</b> There is no gap, no needless set, and no rule
          that is dead, repeated, contradictory, weak, rare or out of range.
        </p>
      )}
      {faults.length > 0 && (
        <div inert={are_faults_pending}>
          <FindingList findings={faults} />
        </div>
      )}
      {reversals.length > 0 && (
        <div inert={isPending}>
          <p>
            <b>Not monotonic.</b>{" "}
            <span class="fw-muted">These may be intended. Check them against what you know.</span>
          </p>
          <FindingList findings={reversals} />
        </div>
      )}
      <p class="fw-muted fw-range-notes" inert={isPending}>
        {output_range_notes.join(" ")}
      </p>
      {explanation && <ExplanationCard {...explanation} />}
    </div>
  );
}

export default defineWidget(AuditList, chartsCss, css);
