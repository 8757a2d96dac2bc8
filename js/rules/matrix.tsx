// The rules on two variables as a matrix, with one consequent in each cell.

import type {
  MatrixAxes,
  MatrixCell,
  RuleMatrixState,
  RuleTableActions,
} from "../generated/protocol";
import { NumberField, Select } from "../shared/controls";
import { formatCount, formatDegree } from "../shared/format";
import { useActions } from "../shared/widget";

interface CellEditorProps {
  label: string;
  cell: MatrixCell;
  terms: string[];
  onChange: (value: string | number | null) => unknown;
  onEditRule: (name: string) => void;
}

function CellEditor({ label, cell, terms, onChange, onEditRule }: CellEditorProps) {
  if (!cell.is_editable) {
    return (
      <>
        {cell.rule_names.map((name) => (
          <button key={name} type="button" class="fw-borderless" onClick={() => onEditRule(name)}>
            Edit {name}
          </button>
        ))}
      </>
    );
  }
  if (typeof cell.value === "number" || !terms.length) {
    return (
      <NumberField
        label={label}
        placeholder="–"
        value={cell.value as number | null}
        onCommit={(value) => onChange(String(value).trim() ? value : null)}
      />
    );
  }
  // Options are indices, since any text may be the name of a term.
  return (
    <Select
      label={label}
      value={String(cell.value === null ? -1 : terms.indexOf(cell.value))}
      options={[["-1", "–"], ...terms.map((term, i) => [String(i), term] as const)]}
      onChange={(index) => onChange(terms[+index] ?? null)}
    />
  );
}

function AxisMenus({ axes, outputs, variables, fixable_variables }: RuleMatrixState) {
  const dispatch = useActions<RuleTableActions>();
  const updateAxes = (changes: Partial<MatrixAxes>) =>
    dispatch("show_matrix", { axes: { ...axes, ...changes } });
  const [sets, fixed] = [new Map(variables), new Map(axes.fixed)];
  const { row, column } = axes;
  function fixVariable(name: string, set?: string) {
    const others = axes.fixed.filter(([variable]) => variable !== name);
    updateAxes({ fixed: set === undefined ? others : [...others, [name, set]] });
  }
  return (
    <div class="fw-row">
      {outputs.length > 1 && (
        // Without axes, Python chooses those of this output's rules.
        <Select
          label="Matrix output"
          value={axes.output}
          options={outputs}
          onChange={(output) => updateAxes({ output, row: "", column: "" })}
        />
      )}
      <span>
        <span class="fw-muted">Rows</span>{" "}
        <Select
          label="Matrix rows"
          value={row}
          options={[...sets.keys()]}
          onChange={(name) => updateAxes({ row: name, column: name === column ? row : column })}
        />
      </span>
      <span>
        <span class="fw-muted">Columns</span>{" "}
        <Select
          label="Matrix columns"
          value={column}
          options={[...sets.keys()]}
          onChange={(name) => updateAxes({ column: name, row: name === row ? column : row })}
        />
      </span>
      {fixable_variables.map((name) => {
        const names = sets.get(name) ?? [];
        return (
          <span key={name}>
            <span class="fw-muted">{name}</span>{" "}
            <Select
              label={`Set of ${name} in the matrix`}
              value={String(names.indexOf(fixed.get(name) as string))}
              options={[
                ["-1", "not tested"],
                ...names.map((set, i) => [String(i), `is ${set}`] as const),
              ]}
              onChange={(index) => fixVariable(name, names[+index])}
            />
          </span>
        );
      })}
    </div>
  );
}

export function RuleMatrix(props: RuleMatrixState & { onEditRule: (name: string) => void }) {
  const { axes, cells, other_rule_count, onEditRule } = props;
  const dispatch = useActions<RuleTableActions>();
  const [sets, colors] = [new Map(props.variables), new Map(props.terms)];
  const [rowSets, columnSets] = [sets.get(axes.row) ?? [], sets.get(axes.column) ?? []];
  const renderCell = (cell: MatrixCell, row_set: string, column_set: string) => (
    <td
      key={column_set}
      title={cell.rule_names.join(", ") + (cell.is_enabled ? "" : " (off)")}
      data-off={!cell.is_enabled}
      data-fires={!!cell.firing}
      style={{ "--color": colors.get(cell.value as string) ?? "transparent" }}
    >
      <CellEditor
        label={`${axes.output} if ${axes.row} is ${row_set} and ${axes.column} is ${column_set}`}
        terms={[...colors.keys()]}
        onChange={(value) => dispatch("set_matrix_cell", { axes, row_set, column_set, value })}
        {...{ cell, onEditRule }}
      />
      {!!cell.firing && <span class="fw-degree">{formatDegree(cell.firing)}</span>}
    </td>
  );
  return (
    <>
      <AxisMenus {...props} />
      <div class="fw-matrix">
        <table aria-label="Rule matrix">
          <thead>
            <tr>
              <td class="fw-corner">{axes.output}</td>
              <th colSpan={columnSets.length} scope="colgroup" class="fw-axis-name">
                {axes.column}
              </th>
            </tr>
            <tr>
              <th scope="col" class="fw-axis-name">
                {axes.row}
              </th>
              {columnSets.map((set) => (
                <th key={set} scope="col">
                  {set}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rowSets.map((rowSet, i) => (
              <tr key={rowSet}>
                <th scope="row">{rowSet}</th>
                {columnSets.map((columnSet, j) => renderCell(cells[i][j], rowSet, columnSet))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {other_rule_count > 0 && (
        <p class="fw-muted">
          The list has {formatCount(other_rule_count, "more rule")} on {axes.output}, with other
          conditions.
        </p>
      )}
    </>
  );
}
