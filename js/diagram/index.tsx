import type {
  InferenceDiagramActions,
  InferenceDiagramState,
  TraceStep,
} from "../generated/protocol";
import chartsCss from "../shared/charts.css";
import { Pager } from "../shared/controls";
import { ExplanationCard } from "../shared/explanation";
import { NameSelect } from "../shared/name-select";
import { OutputSelect } from "../shared/point";
import { defineWidget, useActions } from "../shared/widget";
import { DiagramGrid } from "./grid";
import css from "./style.css";

function InferenceTrace({ stages }: { stages: TraceStep[] }) {
  return (
    <details class="fw-trace" open>
      <summary>The arithmetic, step by step</summary>
      <ol>
        {stages.map(({ title, note, lines }) => (
          <li key={title}>
            <div>
              <b>{title}</b>
              <p class="fw-muted">{note}</p>
            </div>
            <div class="fw-formulas">
              {lines.map(([subject, formula]) => [
                <span key="subject" class="fw-muted">
                  {subject}
                </span>,
                <span key="sum">{formula}</span>,
              ])}
            </div>
          </li>
        ))}
      </ol>
    </details>
  );
}

function InferenceDiagram(state: InferenceDiagramState) {
  const { pagination, column_pagination: columns, input_names: names } = state;
  const dispatch = useActions<InferenceDiagramActions>();
  return (
    <div class="fw-stack">
      <div class="fw-row">
        <span class="fw-title">How the rules decide</span>
        {state.outputs.names.length > 1 && <OutputSelect {...state.outputs} />}
        <span class="fw-muted">
          Drag a line to change an input, or clear it to make it missing.
        </span>
        <span class="fw-row fw-align-end">
          {names.length > 0 && (
            <NameSelect
              label="Show an input"
              emptyLabel="Show an input…"
              names={names}
              onChange={(name) => name === undefined || dispatch("pin_input", { name })}
            />
          )}
          {columns.total > columns.size && (
            <Pager
              {...columns}
              noun="input"
              onPageChange={(page) => dispatch("set_column_page", { page })}
            />
          )}
        </span>
      </div>
      <DiagramGrid {...state}>
        {pagination.total > pagination.size && (
          <>
            <Pager
              {...pagination}
              noun="rule"
              onPageChange={(page) => dispatch("set_page", { page })}
            />
            <div class="fw-muted">Those that matter most come first.</div>
          </>
        )}
        {!pagination.total && <span class="fw-muted">There are no rules yet. Add one.</span>}
      </DiagramGrid>
      {/* The last column is the waterfall. */}
      <ExplanationCard {...state.explanation} waterfall={null} />
      <InferenceTrace stages={state.stages} />
    </div>
  );
}

export default defineWidget(InferenceDiagram, chartsCss, css);
