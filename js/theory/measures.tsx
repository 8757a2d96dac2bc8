/** A row of labelled values. */
export function Measures({ measures }: { measures: [string, string][] }) {
  return (
    <div class="fw-measures">
      {measures.map(([label, text]) => (
        <div key={label}>
          <div class="fw-stat-label">{label}</div>
          <b>{text}</b>
        </div>
      ))}
    </div>
  );
}
