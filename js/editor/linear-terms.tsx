// The table of a Sugeno output's linear terms, with a field for each coefficient.
import type {
  LinearTermRow,
  LinearTermsState,
  MembershipEditorActions,
  VariableState,
} from "../generated/protocol";
import { IconButton, NumberField, Pager, TextField } from "../shared/controls";
import { formatValue, truncateText } from "../shared/format";
import { useActions } from "../shared/widget";

const MAX_LISTED_RULES = 3;

function describeUsers({ rules, is_rule }: LinearTermRow) {
  if (is_rule) return "";
  if (rules.length > MAX_LISTED_RULES) return `${rules.length} rules`;
  return rules.map((name) => truncateText(name, 12)).join(", ") || "no rule";
}

function TermRow(props: { row: LinearTermRow; inputs: string[]; variable: VariableState }) {
  const dispatch = useActions<MembershipEditorActions>();
  const { name, is_rule, constant, coefficients, extent } = props.row;
  const { name: variable, range } = props.variable;
  const renderField = (input_name: string | null, value: number) => (
    <NumberField
      label={`${name}: ${input_name === null ? "constant" : `coefficient of ${input_name}`}`}
      size={5}
      value={value}
      range={input_name === null ? range : undefined}
      onCommit={(newValue) =>
        dispatch("set_coefficient", { variable, name, is_rule, input_name, value: newValue })
      }
    />
  );
  return (
    <tr>
      <th scope="row">
        {is_rule ? (
          `Rule ${name}`
        ) : (
          <TextField
            label={`Name of ${name}`}
            size={9}
            value={name}
            onCommit={(new_name) => dispatch("rename_set", { variable, name, new_name })}
          />
        )}
      </th>
      <td>{renderField(null, constant)}</td>
      {props.inputs.map((input, i) => (
        <td key={input}>{renderField(input, coefficients[i])}</td>
      ))}
      <td class="fw-muted">
        {[...new Set(extent.map((x) => formatValue(x, range, "")))].join(" to ")}
      </td>
      <td class="fw-muted">{describeUsers(props.row)}</td>
      <td>
        {!is_rule && (
          <IconButton
            icon="remove"
            label={`Remove ${name}`}
            onClick={() => dispatch("remove_set", { variable, name })}
          />
        )}
      </td>
    </tr>
  );
}

export function LinearTerms(props: LinearTermsState & { variable: VariableState }) {
  const { inputs, rows, row_pagination, input_pagination, variable } = props;
  const dispatch = useActions<MembershipEditorActions>();
  const setPages = (row_page: number, input_page: number) =>
    dispatch("set_term_pages", { row_page, input_page });
  return (
    <div class="fw-stack fw-terms">
      <div class="fw-row">
        <span class="fw-muted">Each term is its constant plus each input times a coefficient.</span>
        <span class="fw-row fw-align-end">
          {input_pagination.total > input_pagination.size && (
            <Pager
              {...input_pagination}
              noun="input"
              onPageChange={(page) => setPages(row_pagination.page, page)}
            />
          )}
          <Pager
            {...row_pagination}
            noun="term"
            onPageChange={(page) => setPages(page, input_pagination.page)}
          />
        </span>
      </div>
      <div style={{ overflowX: "auto" }}>
        <table aria-label={`Linear terms of ${variable.name}`}>
          <thead>
            <tr>
              <th>Term</th>
              <th>Constant</th>
              {inputs.map((input) => (
                <th key={input} title={input}>
                  + {truncateText(input, 20)} ×
                </th>
              ))}
              <th title="Within the inputs' ranges">Values</th>
              <th colSpan={2}>{rows.some((row) => !row.is_rule) && "Used by"}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <TermRow key={`${row.is_rule} ${row.name}`} {...{ row, inputs, variable }} />
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
