// Renders the states of fuzzywidgets/widgets/rules/scores.py.
import type { ComponentChildren } from "preact";
import type { CalibrationState, PointsState } from "../generated/protocol";
import { ValueBar } from "../shared/controls";
import { formatNumber } from "../shared/format";

export function PointsList(props: {
  terms: PointsState[];
  hasBars: boolean;
  renderValue: (term: PointsState) => ComponentChildren;
}) {
  return props.terms.map((term, i) => (
    <div key={i} class="fw-points">
      {term.caption && (
        <span class="fw-muted" title={term.caption}>
          {term.caption}
        </span>
      )}
      <ValueBar value={props.hasBars ? term.bar_fraction : 0} color={term.color}>
        {props.renderValue(term)}
      </ValueBar>
    </div>
  ));
}

export function CalibrationDetails({ output, stale, rows }: CalibrationState) {
  return (
    <details class="fw-calibration">
      <summary>
        The probabilities of {output} are calibrated
        {stale && (
          <span class="fw-tag fw-stale" title="Fitted before the rules changed">
            stale
          </span>
        )}
      </summary>
      <p class="fw-muted">
        Softmax turns these sums into probabilities. The votes decide, unless a threshold is set.
      </p>
      <table>
        <thead>
          <tr>
            <th>Class</th>
            <th class="fw-number">Intercept</th>
            <th class="fw-number">× strongest vote</th>
            <th class="fw-number">× sum of votes</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([label, ...values]) => (
            <tr key={label}>
              <td>{label}</td>
              {values.map((value, i) => (
                <td key={i} class="fw-number">
                  {formatNumber(value)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
