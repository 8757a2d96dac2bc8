import { useEffect, useRef, useState } from "preact/hooks";
import type {
  GridOptions,
  PointsState,
  RuleRow,
  RuleTableActions,
  RuleTableState,
} from "../generated/protocol";
import chartsCss from "../shared/charts.css";
import { Checkbox, IconButton, NumberField, Pager, Select } from "../shared/controls";
import { useCoalescedRequests } from "../shared/gestures";
import { formatDegreeOrInterval } from "../shared/rule";
import { defineWidget, useActions } from "../shared/widget";
import { CombinationsForm } from "./combinations";
import { useRuleDrafts } from "./drafts";
import { RuleForm } from "./form";
import { RuleMatrix } from "./matrix";
import { RefitBar } from "./refit";
import { RowSelector } from "./row-selector";
import { CalibrationDetails } from "./scores";
import css from "./style.css";
import { RuleGrid } from "./table";

function RuleFilter({ query }: { query: string }) {
  const dispatch = useActions<RuleTableActions>();
  const { send } = useCoalescedRequests();
  const [draftQuery, setDraftQuery] = useState<string>();
  return (
    <input
      type="search"
      aria-label="Filter rules"
      placeholder="Filter rules"
      size={16}
      value={draftQuery ?? query}
      onBlur={() => setDraftQuery(undefined)}
      onInput={({ currentTarget: { value } }) => {
        setDraftQuery(value);
        send(() => dispatch("filter_rules", { query: value }));
      }}
    />
  );
}

const removeMeanings = (rule: RuleRow): RuleRow => ({
  ...rule,
  tokens: rule.tokens.map((token) => ({ ...token, meaning: undefined })),
});

function RuleTable(state: RuleTableState) {
  const { query, operators, matrix } = state;
  const dispatch = useActions<RuleTableActions>();
  const { drafts, ...draftActions } = useRuleDrafts(state.revision);
  const [showMeanings, setShowMeanings] = useState(false);
  const rules = showMeanings ? state.rules : state.rules.map(removeMeanings);
  const [showOperators, setShowOperators] = useState(false);
  const [gridOptions, setGridOptions] = useState<GridOptions | null>(null);
  const loadGridOptions = async () => setGridOptions((await dispatch("get_grid_options")).result);
  async function refreshGridOptions() {
    const { result } = await dispatch("get_grid_options");
    setGridOptions((options) => options && result); // The form may have closed meanwhile.
  }
  useEffect(() => void (gridOptions && refreshGridOptions()), [state.revision]);
  const openerRef = useRef<HTMLElement | null>(null);
  const rootRef = useRef<HTMLDivElement>(null);

  function openDraft(name: string | null) {
    openerRef.current = rootRef.current?.querySelector(":focus") ?? null;
    draftActions.openDraft(name);
  }
  function closeDraft(name: string | null) {
    draftActions.closeDraft(name);
    openerRef.current?.focus();
  }
  function renderForm(name: string | null) {
    const draft = drafts.find((candidate) => candidate.name === name);
    return (
      draft && (
        <RuleForm
          draft={draft}
          onChange={(changes) => draftActions.updateDraft(name, changes)}
          onClose={() => closeDraft(name)}
        />
      )
    );
  }
  // Unsaved edits stay visible when their rule is deleted, filtered out or on another page.
  const detachedDrafts = drafts.filter(
    ({ name, edit }) =>
      name !== null && (matrix || (edit && rules.every((rule) => rule.name !== name))),
  );

  const renderToggle = ({ name, enabled }: RuleRow) => (
    <label>
      <input
        type="checkbox"
        aria-label={`${name} on`}
        checked={enabled}
        onChange={() => dispatch("set_rule_enabled", { name, enabled: !enabled })}
      />
      {name}
    </label>
  );
  const renderWeight = ({ name, weight }: RuleRow) => (
    <NumberField
      label={`Weight of ${name}`}
      size={4}
      value={weight}
      format={formatDegreeOrInterval}
      onCommit={(weight) => dispatch("set_rule_weight", { name, weight })}
    />
  );
  const renderPoints = ({ output, label, caption, value, text }: PointsState, rule?: RuleRow) => (
    <NumberField
      label={`${rule ? `Points of ${rule.name}` : "Intercept"}${caption && ` for ${caption}`}`}
      size={6}
      value={value}
      format={() => text.replace("−", "-")}
      onCommit={(points) =>
        rule
          ? dispatch("set_rule_points", { name: rule.name, output, label, points })
          : dispatch("set_intercept", { output, label, points })
      }
    />
  );
  const renderTools = ({ name, locked }: RuleRow) => (
    <>
      <IconButton icon="edit" label={`Edit ${name}`} onClick={() => openDraft(name)} />
      <IconButton
        icon={locked ? "locked" : "unlocked"}
        label={`Lock ${name}`}
        pressed={locked}
        onClick={() => dispatch("lock_rule", { name, locked: !locked })}
      />
      <IconButton
        icon="remove"
        label={`Delete ${name}`}
        onClick={() => dispatch("delete_rule", { name })}
      />
    </>
  );

  return (
    <div ref={rootRef} class="fw-stack">
      <div class="fw-row">
        <span class="fw-title">Rules</span>
        {!matrix && (
          <>
            <RuleFilter query={query} />
            <Pager
              {...state.pagination}
              noun="rule"
              onPageChange={(page) => dispatch("set_page", { page })}
            />
            <Checkbox checked={showMeanings} onChange={setShowMeanings}>
              Show numbers
            </Checkbox>
          </>
        )}
        <span class="fw-row fw-align-end">
          {state.has_matrix && (
            <button
              type="button"
              aria-pressed={!!matrix}
              onClick={() => dispatch("show_matrix", { is_shown: !matrix })}
            >
              Matrix
            </button>
          )}
          <button
            type="button"
            aria-pressed={showOperators}
            onClick={() => setShowOperators(!showOperators)}
          >
            Operators
          </button>
          <button
            type="button"
            aria-pressed={!!gridOptions}
            onClick={() => (gridOptions ? setGridOptions(null) : loadGridOptions())}
          >
            All combinations…
          </button>
          <button type="button" onClick={() => openDraft(null)}>
            Add rule
          </button>
        </span>
      </div>
      {gridOptions && (
        <CombinationsForm options={gridOptions} onClose={() => setGridOptions(null)} />
      )}
      {showOperators && (
        <div class="fw-row fw-card fw-inputs">
          {operators.map(({ output, field, ...menu }) => (
            <div key={menu.label}>
              <div class="fw-muted">{menu.label}</div>
              <Select
                {...menu}
                onChange={(value) => dispatch("set_operator", { output, field, value })}
              />
            </div>
          ))}
        </div>
      )}
      {renderForm(null)}
      {detachedDrafts.map(({ name, edit }) => (
        <div key={name}>
          <span class="fw-muted">{edit ? `Unsaved changes to ${name}` : name}</span>
          {renderForm(name)}
        </div>
      ))}
      <RowSelector explanation={state.explanation} navigation={state.navigation} />
      {state.points_note && <p class="fw-muted fw-note">{state.points_note}</p>}
      {matrix && <RuleMatrix {...matrix} onEditRule={openDraft} />}
      {!matrix && (rules.length > 0 || state.intercepts.length > 0) && (
        <RuleGrid
          {...state}
          rules={rules}
          focusedIndex={state.focused_index}
          onSort={(sort) => dispatch("sort_rules", sort)}
          onTokenSelect={({ variable, set }) =>
            variable !== undefined &&
            set !== undefined &&
            dispatch("open_set", { variable, name: set })
          }
          editing={{
            renderToggle,
            renderWeight,
            renderPoints,
            renderTools,
            renderForm: ({ name }) => renderForm(name),
          }}
        />
      )}
      {!matrix && !rules.length && (
        <p class="fw-empty">
          {query
            ? "No rule matches. Clear the filter to see them all."
            : "No rules yet. Add one, or all combinations."}
        </p>
      )}
      {state.calibrations.map((calibration) => (
        <CalibrationDetails key={calibration.output} {...calibration} />
      ))}
      <RefitBar {...state.refit} />
    </div>
  );
}

export default defineWidget(RuleTable, chartsCss, css);
