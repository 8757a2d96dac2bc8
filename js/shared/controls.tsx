import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Pagination } from "../generated/protocol";
import { formatCount, roundToRange } from "./format";

/** A label with its colour swatch. */
export function Swatch({ color, children }: { color?: string; children?: ComponentChildren }) {
  return (
    <span class="fw-swatch" style={{ "--color": color }}>
      {children}
    </span>
  );
}

/** A bar behind a label, whose width is proportional to `value` in [0, 1]. */
export function ValueBar(props: { value: number; color?: string; children?: ComponentChildren }) {
  const barWidth = `${100 * Math.min(1, Math.abs(props.value))}%`;
  return (
    <span class="fw-bar" style={{ "--share": barWidth, "--color": props.color }}>
      {props.children}
    </span>
  );
}

interface TextFieldProps {
  label: string;
  value: string;
  onCommit: (text: string) => unknown;
  size?: number;
  /** Whether the input widens beyond `size` to fit its text. */
  autoWidth?: boolean;
  placeholder?: string;
}

/** A text input that commits on Enter or blur, then displays `value` again. Escape cancels. */
export function TextField({
  label,
  value,
  onCommit,
  size = 8,
  autoWidth,
  ...rest
}: TextFieldProps) {
  // Store the handler with the text, since a click elsewhere may rebind `onCommit` before blur.
  const [draft, setDraft] = useState<{ text: string; save: () => unknown; submitted?: boolean }>();
  async function commitDraft() {
    if (!draft || draft.submitted) return;
    draft.submitted = true;
    await draft.save();
    setDraft((current) => (current === draft ? undefined : current));
  }
  const displayedText = draft?.text ?? value;
  return (
    <input
      type="text"
      aria-label={label}
      value={displayedText}
      style={
        autoWidth ? { width: `calc(${Math.max(size, displayedText.length)}ch + 20px)` } : undefined
      }
      size={size}
      spellcheck={false}
      onInput={({ currentTarget: { value: text } }) =>
        setDraft({ text, save: () => text === value || onCommit(text) })
      }
      onBlur={commitDraft}
      onKeyDown={(event) => {
        if (event.key === "Enter") commitDraft();
        if (event.key === "Escape") setDraft(undefined);
      }}
      {...rest}
    />
  );
}

/** A numeric TextField. Non-numeric text is passed on unchanged, for Python to reject. */
export function NumberField(props: {
  label: string;
  value: number | null;
  onCommit: (value: number) => unknown;
  size?: number;
  /** The value's range. A narrow range adds to `digits`. */
  range?: number[];
  digits?: number;
  format?: (value: number) => string;
  placeholder?: string;
}) {
  const {
    range,
    digits = 6,
    format = (value) => String(roundToRange(value, range, digits)),
  } = props;
  const parseNumber = (text: string) =>
    (text.trim() && Number.isFinite(+text) ? +text : text) as number;
  return (
    <TextField
      label={props.label}
      size={props.size ?? 7}
      autoWidth
      placeholder={props.placeholder}
      value={props.value === null ? "" : format(props.value)}
      onCommit={(text) => props.onCommit(parseNumber(text))}
    />
  );
}

/** A select element whose options are strings or [value, label] pairs. */
export function Select(props: {
  label: string;
  value: string;
  options: readonly (string | readonly [string, string])[];
  onChange: (value: string) => unknown;
}) {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      {props.options.map((option) => {
        const [value, label] = typeof option === "string" ? [option, option] : option;
        return (
          <option key={value} value={value}>
            {label}
          </option>
        );
      })}
    </select>
  );
}

export function Checkbox(props: {
  checked: boolean;
  onChange: (checked: boolean) => unknown;
  children: ComponentChildren;
}) {
  return (
    <label>
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.children}
    </label>
  );
}

const ICONS = {
  undo: "M6 3 2.5 6.5 6 10M3 6.5h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "M10 3l3.5 3.5L10 10M13 6.5H6.5a3.5 3.5 0 0 0 0 7H9",
  previous: "M10 3.5 5.5 8l4.5 4.5",
  next: "M6 3.5 10.5 8 6 12.5",
  up: "M3.5 10 8 5.5l4.5 4.5",
  down: "M3.5 6 8 10.5 12.5 6",
  zoomIn: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14M5 7h4M7 5v4",
  zoomOut: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14M5 7h4",
  close: "M4 4l8 8M12 4l-8 8",
  edit: "M2.5 13.5l.8-3.3 7.7-7.7 2.5 2.5-7.7 7.7zM9.5 4l2.5 2.5",
  remove: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  locked: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  unlocked: "M3.5 7.5h9v6h-9zM5.5 7.5V4.5a2.5 2.5 0 0 1 4.9-.7",
};

export function IconButton(props: {
  icon: keyof typeof ICONS;
  label: string;
  onClick: () => unknown;
  disabled?: boolean;
  pressed?: boolean;
}) {
  // Unlike `disabled`, aria-disabled keeps keyboard focus at the last page or history step.
  return (
    <button
      type="button"
      class="fw-borderless fw-icon"
      aria-label={props.label}
      title={props.label}
      aria-pressed={props.pressed}
      aria-disabled={props.disabled}
      data-once={props.icon === "remove" || props.icon === "close" || undefined}
      onClick={() => props.disabled || props.onClick()}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[props.icon]} />
      </svg>
    </button>
  );
}

/** "11–20 of 45 rules", with arrows when there is more than one page. */
export function Pager(
  props: Pagination & { noun: string; onPageChange: (page: number) => unknown },
) {
  const { page, size, total, noun, onPageChange } = props;
  if (total <= size) return <span class="fw-muted">{formatCount(total, noun)}</span>;
  const endIndex = Math.min(total, (page + 1) * size);
  return (
    <span class="fw-pager fw-muted">
      {page * size + 1}–{endIndex} of {formatCount(total, noun)}
      <IconButton
        icon="previous"
        label={`Previous ${noun}s`}
        disabled={page === 0}
        onClick={() => onPageChange(page - 1)}
      />
      <IconButton
        icon="next"
        label={`Next ${noun}s`}
        disabled={endIndex === total}
        onClick={() => onPageChange(page + 1)}
      />
    </span>
  );
}
