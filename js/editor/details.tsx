// Form fields for the selected set's name, shape and parameters.
import type { ComponentChildren } from "preact";
import type {
  MembershipEditorActions,
  NamedSetState,
  SetState,
  ShapeState,
} from "../generated/protocol";
import { IconButton, Select, TextField } from "../shared/controls";
import { roundToRange } from "../shared/format";
import { getParameters, isKnotParameter, type Point } from "../shared/shapes";
import { ValueField } from "../shared/value-field";
import { useActions } from "../shared/widget";

/** Called with the edited shape and, if one parameter changed, its handle's name and value. */
type OnChange<T> = (shape: T, handle?: string, value?: number) => unknown;

function ParameterField(props: {
  name: string;
  prefix: string;
  value: number;
  range?: number[];
  unit?: string;
  onCommit: (x: number) => unknown;
}) {
  return (
    <span class="fw-value">
      <span class="fw-muted">{props.name}</span>{" "}
      <ValueField
        unit={props.unit}
        label={props.prefix + props.name}
        value={props.value}
        range={props.range}
        onCommit={props.onCommit}
      />
    </span>
  );
}

function PointListField(props: {
  points: Point[];
  range: number[];
  prefix: string;
  onChange: (points: Point[]) => unknown;
}) {
  const text = props.points.map(
    ([x, y]) => `(${roundToRange(x, props.range, 6)}, ${roundToRange(y, [0, 1], 6)})`,
  );
  // Malformed pairs are passed on unchanged, for Python to reject.
  const parsePoints = (inputText: string) =>
    inputText
      .split(")")
      .filter((pair) => pair.trim())
      .map((pair) => pair.split(/[\s(,]+/).filter(Boolean)) as unknown as Point[];
  return (
    <TextField
      label={`${props.prefix}points`}
      size={44}
      autoWidth
      value={text.join(" ")}
      onCommit={(inputText) => props.onChange(parsePoints(inputText))}
    />
  );
}

function ShapeFields(props: {
  shape: ShapeState;
  range: number[];
  unit: string;
  prefix: string;
  onChange: OnChange<ShapeState>;
}) {
  const { shape, range, unit, prefix, onChange } = props;
  if ("points" in shape) {
    return (
      <PointListField
        {...shape}
        range={range}
        prefix={prefix}
        onChange={(points) => onChange({ ...shape, points })}
      />
    );
  }
  if ("shape" in shape) {
    return (
      <ShapeFields
        shape={shape.shape}
        unit={unit}
        range={range}
        prefix={prefix}
        onChange={(inner, ...rest) => onChange({ ...shape, shape: inner }, ...rest)}
      />
    );
  }
  const values = "curve" in shape ? shape.parameters : getParameters(shape);
  const parameters = Object.entries(values).filter(([key]) => key !== "kind");
  const setParameter = (key: string, x: number) =>
    "curve" in shape ? { ...shape, parameters: { ...values, [key]: x } } : { ...shape, [key]: x };
  return (
    <>
      {parameters.map(([key, value]) => {
        const name = key.replace("_", " ");
        const commitParameter = (x: number) => onChange(setParameter(key, x), prefix + name, x);
        return (
          <ParameterField
            key={key}
            {...{ name, prefix, value, range }}
            unit={isKnotParameter(key) ? unit : ""}
            onCommit={commitParameter}
          />
        );
      })}
    </>
  );
}

const getUnscaledShape = (shape: ShapeState) => ("shape" in shape ? shape.shape : shape);

function applyHeight(shape: ShapeState, height: number): ShapeState {
  return height === 1
    ? getUnscaledShape(shape)
    : { kind: "scaled", shape: getUnscaledShape(shape), height };
}

const SET_TYPE_OPTIONS = [
  ["type-1", "type-1"],
  ["interval", "interval type-2"],
  ["general", "general type-2"],
] as const;

interface SetDetailsProps {
  variable: string;
  range: number[];
  unit: string;
  set: NamedSetState;
  shape: SetState;
  /** The available shapes, as [kind, label]. */
  kinds: [string, string][];
  onChange: OnChange<SetState>;
  /** Notes below the fields. */
  children?: ComponentChildren;
}

export function SetDetails({
  variable,
  range,
  unit,
  set,
  shape,
  kinds,
  onChange,
  children,
}: SetDetailsProps) {
  const dispatch = useActions<MembershipEditorActions>();
  const { name, locked } = set;
  const shapeKind = getUnscaledShape("upper" in shape ? shape.upper : shape).kind;
  const renderShapeFields = (
    boundShape: ShapeState,
    prefix: string,
    onBoundChange: OnChange<ShapeState>,
  ) => (
    <>
      <ShapeFields
        shape={boundShape}
        unit={unit}
        range={range}
        prefix={prefix}
        onChange={onBoundChange}
      />
      {(prefix === "lower " || "height" in boundShape) && (
        <ParameterField
          name="height"
          prefix={prefix}
          value={"height" in boundShape ? boundShape.height : 1}
          onCommit={(height) =>
            onBoundChange(applyHeight(boundShape, height), `${prefix}height`, height)
          }
        />
      )}
    </>
  );
  return (
    <div class="fw-stack fw-details fw-card" style={{ borderLeftColor: set.color }}>
      <div class="fw-row">
        <TextField
          label="Set name"
          size={Math.min(40, Math.max(8, name.length))}
          value={name}
          onCommit={(new_name) => dispatch("rename_set", { variable, name, new_name })}
        />
        <Select
          label="Shape"
          value={shapeKind}
          options={kinds.some(([kind]) => kind === shapeKind) ? kinds : [shapeKind, ...kinds]}
          onChange={(kind) => dispatch("change_shape", { variable, name, kind })}
        />
        <Select
          label="Type"
          value={"upper" in shape ? shape.kind : "type-1"}
          options={SET_TYPE_OPTIONS}
          onChange={(kind) => dispatch("change_type", { variable, name, kind })}
        />
        {"upper" in shape && shape.apex !== undefined && (
          <ParameterField
            name="apex"
            prefix=""
            value={shape.apex}
            onCommit={(apex) => onChange({ ...shape, apex })}
          />
        )}
        <span class="fw-align-end fw-pager">
          <IconButton
            icon={locked ? "locked" : "unlocked"}
            label="Lock set"
            pressed={!!locked}
            onClick={() => dispatch("lock_set", { variable, name, locked: !locked })}
          />
          <IconButton
            icon="remove"
            label="Remove set"
            onClick={() => dispatch("remove_set", { variable, name })}
          />
        </span>
      </div>
      {!("upper" in shape) && <div class="fw-row">{renderShapeFields(shape, "", onChange)}</div>}
      {"upper" in shape &&
        (["upper", "lower"] as const).map((bound) => (
          <div key={bound} class="fw-row">
            <span class="fw-bound-label">{bound}</span>
            {renderShapeFields(shape[bound], `${bound} `, (boundShape, ...rest) =>
              onChange({ ...shape, [bound]: boundShape }, ...rest),
            )}
          </div>
        ))}
      {children}
    </div>
  );
}
