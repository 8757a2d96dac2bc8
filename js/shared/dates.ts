// Dates as days since 1970-01-01 UTC, as in fuzzywidgets/core/data/dates.py.

export const MILLISECONDS_PER_DAY = 86_400_000;

/** Format `days` in ISO 8601, rounded to suit an axis that is `span` days long. */
export function formatDate(days: number, span: number) {
  const step = span >= 60 ? MILLISECONDS_PER_DAY : span >= 0.25 ? 60_000 : span >= 0.002 ? 1000 : 1;
  const date = new Date(Math.round((days * MILLISECONDS_PER_DAY) / step) * step);
  if (Number.isNaN(+date)) return String(days);
  return date
    .toISOString()
    .replace(/(T00:00:00\.000|:00\.000|\.000)?Z$/, "")
    .replace("T", " ");
}

/** Return the days of an ISO 8601 date with an optional time in UTC, or null if it is invalid. */
export function parseDate(text: string) {
  const [date, time] = text.trim().split(/[ T]/);
  const parsed = new Date(time ? `${date}T${time}Z` : date);
  // The constructor also accepts other notations, and days beyond the end of a month.
  const isValid = date.length >= 4 && parsed.toJSON()?.startsWith(date);
  return isValid ? +parsed / MILLISECONDS_PER_DAY : null;
}
