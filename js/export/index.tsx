// The report of `export_html`. All results are precomputed and embedded.

import { render } from "preact";
import { useState } from "preact/hooks";
import editorCss from "../editor/style.css";
import type { ExportContent, ExportedRow, ExportedSystem, FrontState } from "../generated/protocol";
import { ParetoFrontPlot } from "../pareto/front";
import paretoCss from "../pareto/style.css";
import reviewCss from "../review/style.css";
import { ExplanationSentence } from "../rules/row-selector";
import rulesCss from "../rules/style.css";
import chartsCss from "../shared/charts.css";
import { Select } from "../shared/controls";
import theme from "../shared/theme.css";
import { decodeArrays } from "../shared/transport";
import { Waterfall } from "../shared/waterfall";
import { EditSections, ReviewSections } from "./review";
import css from "./style.css";
import { SystemSections } from "./system";

function RowCard(row: ExportedRow) {
  const inputs = row.inputs.map(({ name, text }) => `${name} = ${text}`);
  return (
    <div class="fw-card">
      <ExplanationSentence {...row} />
      {row.waterfall && <Waterfall {...row.waterfall} />}
      <p class="fw-muted">{inputs.join(" · ")}</p>
    </div>
  );
}

function ParetoSection({ front, solutions }: { front: FrontState; solutions: ExportedSystem[] }) {
  const [index, setIndex] = useState<number | null>(null);
  const getPreview = async (solution: number) => {
    const { rules } = solutions[solution];
    return { rules: rules.slice(0, 8).map(({ tokens }) => tokens), rule_count: rules.length };
  };
  return (
    <section aria-label="Other solutions">
      <div class="fw-no-page-break">
        <h2>Other solutions of the fit</h2>
        <ParetoFrontPlot
          {...front}
          current_index={index ?? front.current_index}
          getPreview={getPreview}
          onLoad={(solution) => setIndex(solution === front.current_index ? null : solution)}
        />
      </div>
      {index !== null && (
        <>
          <div class="fw-row fw-card">
            <b>Pareto solution {index}</b>
            <span>{solutions[index].summary}</span>
            <button
              type="button"
              class="fw-align-end fw-screen-only"
              onClick={() => setIndex(null)}
            >
              Close
            </button>
          </div>
          <SystemSections key={index} system={solutions[index]} />
        </>
      )}
    </section>
  );
}

function Report(content: ExportContent) {
  const { title, systems, reviews, front, rows } = content;
  const [rowOption, setRowOption] = useState("");
  const row = rowOption ? rows[+rowOption] : undefined;
  const rowOptions = rows.map(
    ({ row_label, misclassified }, i) =>
      [`${i}`, `row ${row_label}${misclassified ? " (wrong)" : ""}`] as const,
  );
  return (
    <div class="fw-page">
      <div class="fw-row">
        <h1>{title}</h1>
        <button type="button" class="fw-align-end fw-screen-only" onClick={() => print()}>
          Print
        </button>
      </div>
      <p class="fw-card">{systems[0].summary}</p>
      {rows.length > 0 && (
        <div class="fw-row fw-screen-only">
          <span class="fw-muted">Explain</span>
          <Select
            label="Row"
            value={rowOption}
            options={[["", "no row"], ...rowOptions]}
            onChange={setRowOption}
          />
        </div>
      )}
      {row && <RowCard {...row} />}
      <SystemSections system={systems[0]} row={row} />
      {reviews.map((review) => (
        <ReviewSections key={review.output} {...review} namesOutput={reviews.length > 1} />
      ))}
      <EditSections {...content} />
      {front && <ParetoSection front={front} solutions={systems.slice(1)} />}
    </div>
  );
}

export default function renderReport(element: Element, content: ExportContent) {
  render(
    <div class="fw">
      <style>{theme + chartsCss + editorCss + paretoCss + rulesCss + reviewCss + css}</style>
      <Report {...(decodeArrays(content) as ExportContent)} />
    </div>,
    element,
  );
  addEventListener("beforeprint", () => {
    for (const details of element.querySelectorAll("details")) details.open = true;
  });
}
