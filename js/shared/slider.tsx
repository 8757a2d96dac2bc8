import { useOptimisticValue } from "./gestures";

interface SliderProps {
  label: string;
  value: number;
  max: number;
  step?: number;
  formatValue: (value: number) => string;
  /** Dispatches a value to Python. At most one call is in flight. */
  onChange: (value: number) => Promise<unknown>;
}

/** A range input that updates optimistically, independent of kernel latency. */
export function Slider({ label, formatValue, onChange, step = 1, ...props }: SliderProps) {
  const [draft, sendValue] = useOptimisticValue<number>();
  const value = draft ?? props.value;
  return (
    <span class="fw-slider">
      <b>{label}</b>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={formatValue(value)}
        {...{ max: props.max, step, value }}
        onInput={({ currentTarget: { value } }) => sendValue(+value, () => onChange(+value))}
      />
      <span>{formatValue(value)}</span>
    </span>
  );
}
