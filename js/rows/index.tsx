import type {
  CounterfactualState,
  EmptyRowTableState,
  RowTableActions,
  RowTableState,
  ValueLabel,
} from "../generated/protocol";
import chartsCss from "../shared/charts.css";
import { Pager, Swatch } from "../shared/controls";
import { ExplanationCard } from "../shared/explanation";
import { formatInteger, formatNumber, formatPercent, truncateText } from "../shared/format";
import { OutputSelect } from "../shared/point";
import { defineWidget, useActions } from "../shared/widget";
import { ConfusionMatrix, ResidualPlot } from "./filters";
import css from "./style.css";

const EDIT_GROUP_CLASSES: Record<string, string> = {
  fixed: "fw-success",
  improved: "fw-success",
  broken: "fw-danger",
  worsened: "fw-danger",
  changed: "",
};

const renderValueLabel = ({ text, color }: ValueLabel) =>
  color ? <Swatch color={color}>{text}</Swatch> : text;

function GroupFilters({ filters: { group_counts, group, cell }, last_edit }: RowTableState) {
  const dispatch = useActions<RowTableActions>();
  const renderButtons = (isEditGroup: boolean) =>
    group_counts
      .filter(([name]) => name in EDIT_GROUP_CLASSES === isEditGroup)
      .map(([name, rowCount]) => (
        <button
          key={name}
          type="button"
          class="fw-group"
          aria-pressed={name === group && !cell}
          onClick={() => dispatch("show_group", { name })}
        >
          {name[0].toUpperCase() + name.slice(1)}{" "}
          <b class={rowCount ? EDIT_GROUP_CLASSES[name] : ""}>{formatInteger(rowCount)}</b>
        </button>
      ));
  return (
    <>
      {renderButtons(false)}
      {last_edit && (
        <span class="fw-row fw-align-end" title={last_edit}>
          <span class="fw-muted">Last edit</span>
          {renderButtons(true)}
        </span>
      )}
    </>
  );
}

function DataTable({ table, input_names, explanation, filters }: RowTableState) {
  const { confusion, residual_chart: chart } = filters;
  const dispatch = useActions<RowTableActions>();
  const alignmentClass = (table[0].predicted.color ?? confusion) ? "" : "fw-number";
  return (
    <div class="fw-scroll">
      <table class="fw-rows" aria-label="Rows">
        <thead>
          <tr>
            <th>Row</th>
            {table[0].actual && <th class={alignmentClass}>Actual</th>}
            <th class={alignmentClass}>Predicted</th>
            {chart && <th class="fw-number">Residual</th>}
            {input_names.map((name) => (
              <th key={name} class="fw-number fw-input" title={name}>
                <div>{name}</div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.map(
            ({ row, label, actual, predicted, covered, previous_prediction, residual, values }) => (
              // The nested button provides keyboard access; its click event bubbles to the row.
              <tr
                key={row}
                aria-current={row === explanation?.row}
                onClick={() =>
                  dispatch("select_row", { row: row === explanation?.row ? null : row })
                }
              >
                <td>
                  <button
                    type="button"
                    class="fw-borderless"
                    aria-label={`Explain row ${label}`}
                    title={label}
                  >
                    {truncateText(label, 20)}
                  </button>
                </td>
                {actual && <td class={alignmentClass}>{renderValueLabel(actual)}</td>}
                <td class={alignmentClass} data-misclassified={!!confusion && !!residual}>
                  {previous_prediction !== null && (
                    <span class="fw-muted">{previous_prediction} → </span>
                  )}
                  {renderValueLabel(predicted)}
                  {!covered && <span class="fw-degree">no rule</span>}
                </td>
                {chart && <td class="fw-number">{formatNumber(residual)}</td>}
                {values.map((value, i) => (
                  <td key={i} class="fw-number fw-input" title={value}>
                    {value}
                  </td>
                ))}
              </tr>
            ),
          )}
        </tbody>
      </table>
    </div>
  );
}

function CounterfactualList({
  counterfactuals,
  searchedInputCount,
}: {
  counterfactuals: CounterfactualState[];
  searchedInputCount: number | null;
}) {
  const dispatch = useActions<RowTableActions>();
  const scopeText = searchedInputCount
    ? `, among the ${searchedInputCount} most promising inputs`
    : "";
  if (!counterfactuals.length)
    return <p class="fw-muted">No change of one input was found to flip the class{scopeText}.</p>;
  return (
    <div class="fw-counterfactuals">
      <p class="fw-muted">The smallest changes that flip the class{scopeText}:</p>
      {counterfactuals.map((counterfactual) => (
        <div key={counterfactual.variable} class="fw-row">
          <button
            type="button"
            aria-label={`Try ${counterfactual.variable} at ${counterfactual.new_text}`}
            data-once
            onClick={() =>
              dispatch("set_inputs", {
                values: [[counterfactual.variable, counterfactual.new_value]],
              })
            }
          >
            Try
          </button>
          <span>
            {counterfactual.variable} from {counterfactual.old_text} to{" "}
            <b>{counterfactual.new_text}</b> gives <b>{counterfactual.prediction}</b>
            {!counterfactual.covered && ", by default"}{" "}
            {counterfactual.range_fraction !== 1 && (
              <span class="fw-muted">
                ({formatPercent(counterfactual.range_fraction)} of its range)
              </span>
            )}
          </span>
        </div>
      ))}
    </div>
  );
}

function RowTable(state: RowTableState | EmptyRowTableState) {
  const dispatch = useActions<RowTableActions>();
  if (!state.table)
    return <p class="fw-empty">There are no rows to show. Open the model with data to see them.</p>;
  const { table, explanation } = state;
  const { confusion, residual_chart: chart, cell, box } = state.filters;
  return (
    <div class="fw-stack">
      <div class="fw-row">
        {state.outputs.names.length > 1 && <OutputSelect {...state.outputs} />}
        <GroupFilters {...state} />
      </div>
      <div
        class="fw-row-layout"
        data-side-by-side={!!chart || (!!confusion && confusion.labels.length < 6)}
      >
        {confusion && <ConfusionMatrix {...confusion} cell={cell} />}
        {chart && <ResidualPlot chart={chart} box={box} />}
        <div class="fw-stack">
          {table.length ? (
            <DataTable {...state} />
          ) : (
            <p class="fw-empty">No row passes. Choose All to see them again.</p>
          )}
          <div class="fw-row">
            <span class="fw-muted">
              {chart && "Worst first. "}Click a row to explain it.
              {!chart && !confusion && " Errors need rows with known outcomes."}
            </span>
            <span class="fw-align-end">
              <Pager
                {...state.pagination}
                noun="row"
                onPageChange={(page) => dispatch("set_page", { page })}
              />
            </span>
          </div>
        </div>
      </div>
      {explanation && (
        <ExplanationCard {...explanation}>
          {explanation.counterfactuals && (
            <CounterfactualList
              counterfactuals={explanation.counterfactuals}
              searchedInputCount={explanation.searched_input_count}
            />
          )}
        </ExplanationCard>
      )}
    </div>
  );
}

export default defineWidget(RowTable, chartsCss, css);
