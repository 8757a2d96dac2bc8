import { useLayoutEffect, useState } from "preact/hooks";
import type { MembershipEditorActions, MembershipEditorState } from "../generated/protocol";
import { Checkbox, Select } from "../shared/controls";
import { formatUnitSuffix } from "../shared/format";
import { defineWidget, useActions } from "../shared/widget";
import { MAX_LABELS, MembershipChart } from "./chart";
import { SetDetails } from "./details";
import { useSetsDraft } from "./draft";
import { useSetGestures } from "./gestures";
import { HistogramLegend, LevelCounts } from "./histogram";
import { LinearTerms } from "./linear-terms";
import { LinkSummary } from "./link-summary";
import type { Partition } from "./links";
import css from "./style.css";
import { useTypedShape } from "./typing";
import { ZoomControls } from "./zoom";

function NumericVariableEditor({
  variable,
  marker,
  shape_options,
  ...state
}: MembershipEditorState & { linked: boolean }) {
  const dispatch = useActions<MembershipEditorActions>();
  const { sets, range } = variable;
  // The selection updates optimistically, before Python confirms it.
  const [selectedName, setSelectedName] = useState(state.selected_set);
  useLayoutEffect(() => setSelectedName(state.selected_set), [state.selected_set]);
  const selected = Math.max(0, sets.map((set) => set.name).indexOf(selectedName ?? ""));
  const draft = useSetsDraft(variable);

  function onSelect(index: number) {
    if (sets[index].name === selectedName) return;
    setSelectedName(sets[index].name);
    dispatch("open_set", { variable: variable.name, name: sets[index].name });
  }
  const getPartition = (): Partition => ({
    sets: draft.getSets(),
    locked: sets.map((set) => !!set.locked),
    linked: state.linked,
    range: variable.zoom ?? range,
  });
  const typing = useTypedShape({ draft, getPartition, selected });
  const gestures = useSetGestures({ variable, draft, getPartition, selected, onSelect });
  const shapes = draft.getSets();
  return (
    <>
      <MembershipChart {...{ variable, shapes, selected, marker }} {...gestures} />
      <div class="fw-row">
        <HistogramLegend histogram={variable.histogram} />
        <span class="fw-row fw-align-end">
          {sets.length > MAX_LABELS && (
            <Select
              label="Set"
              value={String(selected)}
              options={sets.map((set, i) => [String(i), set.name] as const)}
              onChange={(index) => onSelect(+index)}
            />
          )}
          <ZoomControls
            variable={variable}
            defaultZoom={state.default_zoom}
            shape={shapes[selected]}
          />
        </span>
      </div>
      {sets.length ? (
        <SetDetails
          variable={variable.name}
          range={range}
          unit={variable.unit}
          set={sets[selected]}
          shape={typing.pendingShape ?? shapes[selected]}
          kinds={shape_options}
          onChange={typing.commitTypedValue}
        >
          {typing.pendingShape ? (
            <p class="fw-prompt" role="status">
              <span>Not applied yet. Type the other values, so that {typing.constraint}.</span>
              <button type="button" onClick={typing.discard}>
                Discard
              </button>
            </p>
          ) : (
            <LinkSummary partition={getPartition()} {...{ selected, sets }} />
          )}
        </SetDetails>
      ) : (
        <p class="fw-muted">This variable has no sets yet. Add one.</p>
      )}
    </>
  );
}

function MembershipEditor(state: MembershipEditorState) {
  const { variable_names, variable, linear_terms } = state;
  const hasOnlyTerms = !!linear_terms?.rows.length && !variable.sets.length;
  const dispatch = useActions<MembershipEditorActions>();
  const [linked, setLinked] = useState(true);
  return (
    <div class="fw-stack fw-editor">
      <div class="fw-row">
        <span class="fw-title">{hasOnlyTerms ? "Terms" : "Sets"} of</span>
        <Select
          label="Variable"
          value={variable.name}
          options={variable_names}
          onChange={(name) => dispatch("open_set", { variable: name })}
        />
        {formatUnitSuffix(variable.unit)}
        {!variable.levels && (
          <span class="fw-row fw-align-end">
            {!hasOnlyTerms && (
              <Checkbox checked={linked} onChange={setLinked}>
                Link neighbours
              </Checkbox>
            )}
            {linear_terms && (
              <button
                type="button"
                onClick={() => dispatch("add_linear_term", { variable: variable.name })}
              >
                Add linear term
              </button>
            )}
            <button type="button" onClick={() => dispatch("add_set", { variable: variable.name })}>
              Add set
            </button>
          </span>
        )}
      </div>
      {variable.levels ? (
        <>
          <LevelCounts levels={variable.levels} histogram={variable.histogram} />
          <HistogramLegend histogram={variable.histogram} />
          <p class="fw-muted">Categories are crisp. Choose a numeric variable to drag its sets.</p>
        </>
      ) : (
        !hasOnlyTerms && <NumericVariableEditor key={variable.name} {...state} linked={linked} />
      )}
      {!!linear_terms?.rows.length && <LinearTerms {...linear_terms} variable={variable} />}
    </div>
  );
}

export default defineWidget(MembershipEditor, css);
