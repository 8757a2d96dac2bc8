import { format } from "d3-format";
import { formatDate } from "./dates";

/**
 * Return the number of orders of magnitude by which a range's values exceed its width.
 * fuzzywidgets/core/number_format.py implements the same rule.
 */
export function countExtraDigits([low, high]: number[]) {
  const [magnitude, width] = [Math.max(Math.abs(low), Math.abs(high)), high - low];
  return 0 < width && width < magnitude ? Math.floor(Math.log10(magnitude / width)) : 0;
}

/** Round `value` to `digits` significant digits within `range`, keeping all integer digits. */
export function roundToRange(value: number, range = [0, 1], digits = 4) {
  const [magnitude, precision] = [Math.abs(value), digits + countExtraDigits(range)];
  // Values from 1e16 use exponent notation, which needs no padding zeros.
  return +(10 ** precision <= magnitude && magnitude < 1e16
    ? value.toFixed(0)
    : value.toPrecision(precision));
}

/** Format the result of `roundToRange`. NaN, which Python sends as null, becomes a dash. */
export function formatNumber(value: number | null | undefined, range?: number[], digits?: number) {
  if (value == null || Number.isNaN(value)) return "–";
  const magnitude = Math.abs(roundToRange(value, range, digits));
  const text =
    magnitude && (magnitude < 1e-4 || magnitude >= 1e16)
      ? magnitude.toExponential()
      : String(magnitude);
  return value < 0 ? `−${text}` : text;
}

/** Format an input's value in its `unit`, as `Variable.format_value` does. */
export function formatValue(value: number | null | undefined, range: number[], unit: string) {
  if (value != null && unit === "date") return formatDate(value, range[1] - range[0]);
  return `${formatNumber(value, range)} ${unit}`.trimEnd();
}

/** Return the suffix of a name whose values are durations, such as " (hours)". */
export const formatUnitSuffix = (unit: string) => (unit && unit !== "date" ? ` (${unit})` : "");

/** Format a degree, firing strength or score with fixed decimals, so that columns align. */
export const formatDegree = (value: number | null | undefined, digits = 2) =>
  value == null ? "–" : format(`.${digits}f`)(value);

export const formatPercent = (value: number | null | undefined) =>
  value == null ? "–" : format(value > 0 && value < 0.01 ? ".1%" : ".0%")(value);

/** Format an integer with thousands separators. */
export const formatInteger = format(",");

/** Format a count with its noun: "1 rule", "1,200 rules". */
export const formatCount = (count: number, noun: string) =>
  `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Truncate `text` with an ellipsis. CSS text-overflow does not apply to SVG labels. */
export const truncateText = (text: string, maxLength: number) =>
  text.length > maxLength ? `${text.slice(0, Math.max(1, maxLength - 1))}…` : text;
