import { useMemo, useState } from "preact/hooks";

/** A select of `names` with an optional empty option. A long list is populated on first use. */
export function NameSelect(props: {
  label: string;
  names: string[];
  value?: string;
  emptyLabel?: string;
  onChange: (name: string | undefined) => unknown;
}) {
  const { label, names, value, emptyLabel, onChange } = props;
  const [activated, setActivated] = useState(false);
  const populated = activated || names.length <= 100;
  const options = useMemo(
    () =>
      names.flatMap((name, index) =>
        populated || name === value ? (
          <option key={name} value={index}>
            {name}
          </option>
        ) : (
          []
        ),
      ),
    [JSON.stringify(names), populated, value],
  );
  return (
    <select
      aria-label={label}
      value={value === undefined ? -1 : names.indexOf(value)}
      onFocus={() => setActivated(true)}
      onPointerDown={() => setActivated(true)}
      onChange={(event) => onChange(names[+event.currentTarget.value])}
    >
      {emptyLabel && <option value={-1}>{emptyLabel}</option>}
      {options}
    </select>
  );
}
