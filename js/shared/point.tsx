// Controls and helpers for the input point that a view explains.

import type { InputState, OutputSelection, PointViewActions } from "../generated/protocol";
import { Select } from "./controls";
import { formatValue } from "./format";
import { clamp, roundFloatError } from "./math";
import { ValueField } from "./value-field";
import { useActions } from "./widget";

/** Return the power of ten that divides the input's range into 100 to 1,000 steps. */
export const getStepSize = ({ range: [low, high], levels }: InputState) =>
  levels ? 1 : 10 ** (Math.floor(Math.log10(high - low)) - 2);

/** Round `value` to the input's step size and clamp it to the input's range. */
export function snapToStep(input: InputState, value: number) {
  const [low, high] = input.levels ? [0, input.levels.length - 1] : input.range;
  const step = getStepSize(input);
  return clamp(roundFloatError(Math.round(value / step) * step), [low, high]);
}

export const getValueAtFraction = (input: InputState, fraction: number) =>
  snapToStep(input, input.range[0] + fraction * (input.range[1] - input.range[0]));

/** Return `value` after `stepCount` arrow key presses of 1/50 of the range (1/10 if large). */
export function stepValue(
  input: InputState,
  value: number | null,
  stepCount: number,
  isLargeStep: boolean,
) {
  const stepSize = input.levels ? 1 : (input.range[1] - input.range[0]) / (isLargeStep ? 10 : 50);
  return value === null
    ? getValueAtFraction(input, 0.5)
    : snapToStep(input, value + stepCount * stepSize);
}

/** Return the [name, value] pair that the `set_inputs` action takes. */
export const toInputAssignment = (
  { name, levels }: InputState,
  value: number,
): [string, unknown] => [name, levels?.[value] ?? value];

export const formatInputValue = (
  { levels, range, unit, text }: InputState,
  value: number | null,
) => (value === null ? text : (levels?.[value] ?? formatValue(value, range, unit)));

/** A number field for a numeric input, or a select for a categorical one. */
export function InputValueField({ input, value }: { input: InputState; value: number | null }) {
  const dispatch = useActions<PointViewActions>();
  const { name, levels } = input;
  const commitValue = (newValue: unknown) =>
    dispatch("set_inputs", { values: [[name, newValue === "" ? null : newValue]] });
  if (!levels) {
    return (
      <ValueField
        unit={input.unit}
        label={`Value of ${name}`}
        value={value}
        range={input.range}
        digits={5}
        placeholder="missing"
        onCommit={commitValue}
      />
    );
  }
  const unlisted = value === null && input.text !== "missing" ? [input.text] : [];
  return (
    <Select
      label={`Value of ${name}`}
      value={value === null ? (unlisted[0] ?? "") : levels[value]}
      options={[...levels, ...unlisted, ["", "(missing)"]]}
      onChange={commitValue}
    />
  );
}

export function OutputSelect({ selected, names }: OutputSelection) {
  const dispatch = useActions<PointViewActions>();
  if (names.length < 2) return <b class="fw-name">{selected}</b>;
  const selectOutput = (name: string) => dispatch("select_output", { name });
  return <Select label="Output" value={selected} options={names} onChange={selectOutput} />;
}
