import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { CompositionActions, CompositionState, MatrixState } from "../generated/protocol";
import { formatAriaNumber } from "../shared/aria";
import { Select } from "../shared/controls";
import { formatNumber } from "../shared/format";
import { useOptimisticValue } from "../shared/gestures";
import { getArrowSign } from "../shared/keys";
import { clamp } from "../shared/math";
import { defineWidget, useActions } from "../shared/widget";
import css from "./style.css";

const PIXELS_PER_DEGREE = 120;
const ARROW_KEY_STEP = 0.05;
const LIMIT_KEY_STEPS: Record<string, number> = { Home: -1, End: 1 };

const formatCell = (degree: number) => formatNumber(degree, undefined, 3);
const getCellLabel = ({ name, rows, columns }: MatrixState, row: number, column: number) =>
  `${name} (${rows[row]}, ${columns[column]})`;

/** A cell of an operand, which a vertical drag or the arrow keys change. */
function DegreeCell(props: { matrix: MatrixState; row: number; column: number }) {
  const { matrix, row, column } = props;
  const dispatch = useActions<CompositionActions>();
  const [draft, sendDegree] = useOptimisticValue<number>();
  const degree = draft ?? matrix.degrees[row][column];
  const dragStart = useRef({ degree, top: 0 });
  function setDegree(value: number) {
    const degree = +clamp(value).toFixed(2);
    sendDegree(degree, () => dispatch("set_degree", { name: matrix.name, row, column, degree }));
  }
  return (
    <div
      class="fw-cell"
      role="slider"
      tabIndex={0}
      aria-label={getCellLabel(matrix, row, column)}
      aria-orientation="vertical"
      aria-valuemin={0}
      aria-valuemax={1}
      aria-valuenow={formatAriaNumber(degree)}
      style={{ "--degree": degree }}
      onKeyDown={(event) => {
        const step = LIMIT_KEY_STEPS[event.key] ?? ARROW_KEY_STEP * getArrowSign(event.key);
        if (!step) return;
        event.preventDefault();
        setDegree(degree + step);
      }}
      onPointerDown={(event) => {
        if (event.button) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        dragStart.current = { degree, top: event.clientY };
      }}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        const { degree, top } = dragStart.current;
        setDegree(degree + (top - event.clientY) / PIXELS_PER_DEGREE);
      }}
    >
      {formatCell(degree)}
    </div>
  );
}

interface MatrixProps {
  matrix: MatrixState;
  /** The cell that decides the explained degree. */
  decidingCell: [number, number];
  /** Whether the deciding cell's row or column takes part in the explained degree. */
  usedLine?: "row" | "column";
  renderCell?: (row: number, column: number) => ComponentChildren;
}

function Matrix({ matrix, decidingCell, usedLine, renderCell }: MatrixProps) {
  function getCellRole(row: number, column: number) {
    const matches = { row: row === decidingCell[0], column: column === decidingCell[1] };
    if (matches.row && matches.column) return "deciding";
    return usedLine && matches[usedLine] ? "used" : undefined;
  }
  const renderHeading = (text: string, scope: "row" | "col") => (
    <th scope={scope} title={text}>
      <span>{text}</span>
    </th>
  );
  return (
    <table class="fw-relation">
      <caption>{matrix.name}</caption>
      <tbody>
        <tr>
          <td />
          {matrix.columns.map((name) => renderHeading(name, "col"))}
        </tr>
        {matrix.rows.map((name, row) => (
          <tr key={row}>
            {renderHeading(name, "row")}
            {matrix.columns.map((_, column) => (
              <td key={column} data-role={getCellRole(row, column)}>
                {renderCell?.(row, column) ?? <DegreeCell {...{ matrix, row, column }} />}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Composition({ norm, norms, matrices, cell, deciding_index, equations }: CompositionState) {
  const dispatch = useActions<CompositionActions>();
  const [r, s, result] = matrices;
  const renderResultCell = (row: number, column: number) => (
    <button
      type="button"
      class="fw-cell"
      aria-label={`${getCellLabel(result, row, column)}: ${formatCell(result.degrees[row][column])}`}
      aria-current={row === cell[0] && column === cell[1]}
      style={{ "--degree": result.degrees[row][column] }}
      onClick={() => dispatch("select_cell", { row, column })}
    >
      {formatCell(result.degrees[row][column])}
    </button>
  );
  return (
    <div class="fw-stack">
      <div class="fw-card fw-row">
        <Select
          label="Composition"
          value={norm}
          options={norms.map((name) => [name, `max-${name}`] as const)}
          onChange={(norm) => dispatch("set_norm", { norm })}
        />
        <span class="fw-muted fw-align-end">
          Drag a cell of R or S up or down. Click a result to see how it is found.
        </span>
      </div>
      <div class="fw-relations">
        <Matrix matrix={r} decidingCell={[cell[0], deciding_index]} usedLine="row" />
        <Matrix matrix={s} decidingCell={[deciding_index, cell[1]]} usedLine="column" />
        <Matrix matrix={result} decidingCell={cell} renderCell={renderResultCell} />
      </div>
      <div class="fw-card fw-equations" role="status">
        <b>{getCellLabel(result, ...cell)}</b>
        {equations.map((text, i) => (
          <div key={i}>= {text}</div>
        ))}
      </div>
    </div>
  );
}

export default defineWidget(Composition, css);
