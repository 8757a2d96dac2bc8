// The table element, shared by the widget and the HTML export.

import { type ComponentChildren, Fragment } from "preact";
import type {
  PointsState,
  RuleColumn,
  RuleRow,
  RuleToken,
  SortColumn,
  SortOrder,
} from "../generated/protocol";
import { ValueBar } from "../shared/controls";
import { formatNumber, formatPercent } from "../shared/format";
import { formatDegreeOrInterval, RuleText } from "../shared/rule";
import { PointsList } from "./scores";

const COLUMN_HEADERS: Record<SortColumn, [string, string]> = {
  index: ["Rule", "The rule's place in the system"],
  points: ["Points", "What the rule adds when it fires fully"],
  weight: ["Weight", "Multiplies the rule's firing"],
  support: ["Support", "The rule's mean firing over the rows"],
  confidence: ["Confidence", "The share of its firing that falls on rows of its class"],
  firing: ["Firing", "How well the chosen row meets the conditions"],
  contribution: ["Contribution", "What the rule adds to the chosen row's result"],
};

/** Return the sort order after a click on `column`. A repeated click reverses the direction. */
const getNextSortOrder = (sort: SortOrder, column: SortColumn): SortOrder => ({
  column,
  descending: column === sort.column ? !sort.descending : column !== "index",
});

function RuleStatistic({ rule, column }: { rule: RuleRow; column: SortColumn }) {
  if (column === "support") return <>{formatPercent(rule.support)}</>;
  if (column === "confidence") return <>{formatPercent(rule.confidence)}</>;
  if (column === "firing") return <>{formatDegreeOrInterval(rule.firing ?? null)}</>;
  if (column === "weight") return <>{formatDegreeOrInterval(rule.weight)}</>;
  const { contribution, relative_contribution: fraction = 0 } = rule;
  const contributionText = formatNumber(contribution, undefined, 3);
  return (
    <ValueBar value={fraction} color={rule.contribution_color}>
      {fraction && Math.abs(fraction) < 1e-4 ? "≈ 0" : contributionText}
    </ValueBar>
  );
}

interface RuleGridProps {
  rules: RuleRow[];
  columns: RuleColumn[];
  intercepts: PointsState[];
  sort: SortOrder;
  onSort: (sort: SortOrder) => unknown;
  onTokenSelect: (token: RuleToken) => unknown;
  focusedIndex?: number | null;
  /** Renderers of the editing controls. Absent in the HTML export. */
  editing?: Record<
    "renderToggle" | "renderWeight" | "renderTools" | "renderForm",
    (rule: RuleRow) => ComponentChildren
  > & {
    /** `rule` is absent for an intercept. */
    renderPoints: (term: PointsState, rule?: RuleRow) => ComponentChildren;
  };
}

export function RuleGrid({
  rules,
  columns,
  intercepts,
  sort,
  onSort,
  onTokenSelect,
  focusedIndex,
  editing,
}: RuleGridProps) {
  const renderHeader = (column: SortColumn) => {
    const order = sort.descending ? "descending" : "ascending";
    return (
      <th
        key={column}
        class={column === "index" ? "" : "fw-number"}
        colSpan={column === "index" ? 2 : 1}
        aria-sort={sort.column === column ? order : undefined}
      >
        <button
          type="button"
          class="fw-borderless"
          title={COLUMN_HEADERS[column][1]}
          onClick={() => onSort(getNextSortOrder(sort, column))}
        >
          {COLUMN_HEADERS[column][0]}
          {sort.column === column && (sort.descending ? " ↓" : " ↑")}
        </button>
      </th>
    );
  };
  const renderPoints = (terms: PointsState[], rule?: RuleRow) => (
    <PointsList
      terms={terms}
      hasBars={!!rule}
      renderValue={(term) => editing?.renderPoints(term, rule) ?? term.text}
    />
  );
  return (
    <table class="fw-rules">
      <thead>
        <tr>
          {renderHeader("index")}
          {columns.map(renderHeader)}
          {editing && <td />}
        </tr>
      </thead>
      <tbody>
        {intercepts.length > 0 && (
          <tr class="fw-intercept">
            <td colSpan={2}>
              <b>Intercept</b> <span class="fw-muted">where every row starts</span>
            </td>
            <td class="fw-number">{renderPoints(intercepts)}</td>
            <td
              colSpan={columns.length - (editing ? 0 : 1)}
              hidden={!editing && columns.length === 1}
            />
          </tr>
        )}
        {rules.map((rule) => {
          const form = editing?.renderForm(rule);
          // The key keeps a rule's form, and the focus in it, when the rows around it change.
          return (
            <Fragment key={rule.name}>
              <tr
                data-rule={rule.name}
                data-off={!rule.enabled}
                aria-current={rule.index === focusedIndex || rule.role === "winner"}
              >
                <td class="fw-index">{editing ? editing.renderToggle(rule) : rule.name}</td>
                <td class="fw-text">
                  <RuleText tokens={rule.tokens} onTokenSelect={onTokenSelect} />
                  {rule.role && <span class="fw-tag">{rule.role}</span>}
                  {!rule.enabled && <span class="fw-tag">off</span>}
                  {rule.stale && (
                    <span class="fw-tag fw-stale" title="Fitted before its conditions changed">
                      stale
                    </span>
                  )}
                </td>
                {columns.map((column) => (
                  <td key={column} class="fw-number">
                    {column === "points" ? (
                      renderPoints(rule.point_terms ?? [], rule)
                    ) : editing && column === "weight" ? (
                      editing.renderWeight(rule)
                    ) : (
                      <RuleStatistic rule={rule} column={column} />
                    )}
                  </td>
                ))}
                {editing && <td class="fw-tools">{editing.renderTools(rule)}</td>}
              </tr>
              {form && (
                <tr>
                  <td colSpan={columns.length + 3}>{form}</td>
                </tr>
              )}
            </Fragment>
          );
        })}
      </tbody>
    </table>
  );
}
