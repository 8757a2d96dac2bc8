// How the chosen file is read: its options, and a row for each column.
import type { ComponentChildren } from "preact";
import type { ColumnState, PlaygroundActions, TableFormState } from "../generated/protocol";
import { Select } from "../shared/controls";
import { formatCount, formatInteger } from "../shared/format";
import { useActions } from "../shared/widget";

export function Field(props: { caption: string; children: ComponentChildren }) {
  return (
    <div class="fw-field">
      <span class="fw-stat-label" aria-hidden="true">
        {props.caption}
      </span>
      {props.children}
    </div>
  );
}

export function SelectField(props: Parameters<typeof Select>[0]) {
  return (
    <Field caption={props.label}>
      <Select {...props} />
    </Field>
  );
}

export function ReadingSelect({ column, label }: { column: ColumnState; label: string }) {
  const dispatch = useActions<PlaygroundActions>();
  return (
    <Select
      label={label}
      value={column.reading}
      options={column.reading ? column.readings : [["", "Choose…"], ...column.readings]}
      onChange={(reading) => dispatch("set_reading", { column: column.name, reading })}
    />
  );
}

function FileOptions(props: { form: TableFormState; encodings: [string, string][] }) {
  const { sheet, sheets, header_line, header_lines, delimiter, delimiters, encoding } = props.form;
  const dispatch = useActions<PlaygroundActions>();
  return (
    <div class="fw-fields">
      {sheets.length > 1 && (
        <SelectField
          label="Sheet"
          value={sheet}
          options={sheets}
          onChange={(name) => dispatch("set_sheet", { name })}
        />
      )}
      <SelectField
        label="Column names"
        value={String(header_line)}
        options={[["0", "None"], ...header_lines.map(([line, text]) => [`${line}`, text] as const)]}
        onChange={(line) => dispatch("set_header_line", { line: +line })}
      />
      {delimiter && (
        <>
          <SelectField
            label="Separated by"
            value={delimiter}
            options={delimiters}
            onChange={(delimiter) => dispatch("set_delimiter", { delimiter })}
          />
          <SelectField
            label="Encoding"
            value={encoding}
            options={props.encodings}
            onChange={(encoding) => dispatch("set_encoding", { encoding })}
          />
        </>
      )}
    </div>
  );
}

function ColumnRow({ column, isTarget }: { column: ColumnState; isTarget: boolean }) {
  const { name, reading, preview, missing_count, remark } = column;
  return (
    <tr aria-current={isTarget}>
      <th scope="row">
        <bdi>{name}</bdi>
      </th>
      <td>
        <ReadingSelect column={column} label={`Read ${name} as`} />
      </td>
      <td>
        <span class="fw-muted">{preview.map((text) => text || "missing").join(" · ")}</span>
        {remark && <p class={reading ? undefined : "fw-danger"}>{remark}</p>}
      </td>
      <td class="fw-number">{missing_count ? formatInteger(missing_count) : ""}</td>
    </tr>
  );
}

export function TableDetails(props: {
  form: TableFormState;
  encodings: [string, string][];
  isOpen: boolean;
  onToggle: (isOpen: boolean) => void;
}) {
  const { form, encodings, isOpen, onToggle } = props;
  const { columns, problem, notes } = form;
  // Columns with a remark may need a choice, so they come first.
  const sortedColumns = [...columns].sort((a, b) => +!a.remark - +!b.remark);
  const undecidedCount = columns.filter(({ reading }) => !reading).length;
  const unusedCount = columns.filter(({ reading }) => reading === "unused").length;
  const summary = [
    `${formatCount(form.row_count, "row")}, ${formatCount(columns.length, "column")}`,
    unusedCount && `${unusedCount} left out`,
  ];
  return (
    <>
      {problem && (
        <p class="fw-prompt fw-problem" role="alert">
          <span>{problem}</span>
        </p>
      )}
      <details open={isOpen} onToggle={(event) => onToggle(event.currentTarget.open)}>
        <summary>
          {problem ? "How the file is read" : summary.filter(Boolean).join(", ")}
          {undecidedCount > 0 && (
            <b class="fw-danger"> Choose how to read {formatCount(undecidedCount, "column")}.</b>
          )}
        </summary>
        <div class="fw-stack">
          {form.is_upload && <FileOptions form={form} encodings={encodings} />}
          {notes.map((note) => (
            <p key={note} class="fw-card">
              {note}
            </p>
          ))}
          {columns.length > 0 && (
            <div class="fw-columns">
              <table>
                <thead>
                  <tr>
                    <th>Column</th>
                    <th>Read as</th>
                    <th>First values</th>
                    <th class="fw-number">Missing</th>
                  </tr>
                </thead>
                <tbody>
                  {sortedColumns.map((column) => (
                    <ColumnRow
                      key={column.name}
                      column={column}
                      isTarget={column.name === form.target}
                    />
                  ))}
                </tbody>
              </table>
            </div>
          )}
        </div>
      </details>
    </>
  );
}
