import type { ComponentProps } from "preact";
import { NumberField, TextField } from "./controls";
import { formatDate, parseDate } from "./dates";

/** A NumberField for a value in `unit`. Text that is no date is passed on, for Python to reject. */
export function ValueField({
  unit,
  ...props
}: ComponentProps<typeof NumberField> & { unit?: string }) {
  if (unit !== "date") return <NumberField {...props} />;
  const { label, value, placeholder, onCommit, range: [low, high] = [0, 0] } = props;
  return (
    <TextField
      {...{ label, placeholder }}
      size={10}
      autoWidth
      value={value === null ? "" : formatDate(value, high - low)}
      onCommit={(text) => onCommit((parseDate(text) ?? text) as number)}
    />
  );
}
