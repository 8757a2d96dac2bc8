import { useState } from "preact/hooks";
import type { DesignerActions, DesignerState } from "../generated/protocol";
import { Checkbox, Pager, Select, TextField } from "../shared/controls";
import { defineWidget, useActions } from "../shared/widget";
import { StructureDiagram } from "./structure";
import css from "./style.css";
import { VariableEditor } from "./variables";

const SET_TYPES = [
  ["1", "Type-1"],
  ["2", "Type-2"],
] as const;

/** A menu of commands, which always displays `label`. */
function CommandMenu(props: { label: string; items: string[]; onSelect: (item: string) => void }) {
  return (
    <select
      class="fw-commands"
      aria-label={props.label}
      onChange={({ currentTarget: menu }) => {
        props.onSelect(props.items[menu.selectedIndex - 1]);
        menu.selectedIndex = 0;
      }}
    >
      <option hidden>{props.label}…</option>
      {props.items.map((item) => (
        <option key={item}>{item}</option>
      ))}
    </select>
  );
}

function VariableGroup(props: DesignerState & { group: "input" | "output"; rescale: boolean }) {
  const { group: role, columns, pagination, rescale } = props;
  const dispatch = useActions<DesignerActions>();
  const isInput = role === "input";
  const variables = isInput ? props.inputs : props.outputs;
  const count = isInput ? pagination.total : variables.length;
  const readable = new Set(columns?.[role]);
  const unusedColumns = columns?.unused.filter((column) => readable.has(column)) ?? [];
  return (
    <tbody>
      <tr>
        <th scope="col">{isInput ? "Inputs" : "Outputs"}</th>
        <th scope="col">Range</th>
        <th scope="col">Sets</th>
        {columns && <th scope="col">Data column</th>}
        <td />
      </tr>
      {/* Keyed by index, so that the next field keeps the focus when a rename arrives. */}
      {variables.map((variable) => (
        <VariableEditor
          key={variable.index}
          columns={columns?.[role]}
          {...{ variable, count, rescale }}
        />
      ))}
      <tr>
        <td colSpan={columns ? 5 : 4}>
          <div class="fw-row">
            <button type="button" onClick={() => dispatch("add_variable", { role })}>
              Add {role}
            </button>
            {unusedColumns.length > 0 && (
              <CommandMenu
                label={`Add a column as ${role}`}
                items={unusedColumns}
                onSelect={(column) => dispatch("add_variable", { role, column })}
              />
            )}
            {isInput && count > pagination.size && (
              <Pager
                {...pagination}
                noun="input"
                onPageChange={(page) => dispatch("set_page", { page })}
              />
            )}
          </div>
        </td>
      </tr>
    </tbody>
  );
}

function Designer(state: DesignerState) {
  const dispatch = useActions<DesignerActions>();
  const [rescale, setRescale] = useState(!state.has_rules);
  return (
    <div class="fw-stack fw-designer">
      <div class="fw-row">
        <TextField
          label="System name"
          placeholder="System name"
          size={14}
          value={state.name}
          onCommit={(name) => dispatch("rename_system", { name })}
        />
        <Select
          label="Type of the system"
          value={state.is_type2 ? "2" : "1"}
          options={SET_TYPES}
          onChange={(type) => dispatch("set_type2", { is_type2: type === "2" })}
        />
        <Checkbox checked={rescale} onChange={setRescale}>
          Rescale sets with their range
        </Checkbox>
        <span class="fw-align-end">
          <CommandMenu
            label="Start from a template"
            items={state.templates}
            onSelect={(title) => dispatch("load_template", { title })}
          />
        </span>
      </div>
      <StructureDiagram
        {...state.structure}
        focused={state.focused_variable}
        onOpen={(name) => dispatch("open_variable", { name })}
      />
      <table aria-label="Variables" data-has-columns={!!state.columns}>
        <colgroup>
          <col style={{ width: "20%" }} />
          <col style={{ width: "16%" }} />
          <col />
          {state.columns && <col style={{ width: "13%" }} />}
          <col style={{ width: "82px" }} />
        </colgroup>
        <VariableGroup {...state} group="input" rescale={rescale} />
        <VariableGroup {...state} group="output" rescale={rescale} />
      </table>
    </div>
  );
}

export default defineWidget(Designer, css);
