// Renders the `WaterfallSpec` of fuzzywidgets/plotting/waterfall.py.
import type { WaterfallSpec } from "../generated/protocol";

export function Waterfall({ range: [low, high], steps, outcome }: WaterfallSpec) {
  const toPercent = (length: number) => `${(100 * length) / (high - low)}%`;
  return (
    <table class="fw-waterfall" aria-label="Waterfall">
      <tbody>
        {steps.map(({ name, reason, start, end, color, text }, i) => (
          <tr key={i} data-total={!color}>
            <th scope="row">
              <div>
                <span>{name}</span> {reason}
              </div>
            </th>
            <td class="fw-steps" style={{ "--end": toPercent(end - low) }}>
              {i > 0 && <i class="fw-connector" style={{ left: toPercent(start - low) }} />}
              {i < steps.length - 1 && <i class="fw-connector fw-outgoing" />}
              {color ? (
                <i
                  class="fw-step"
                  style={{
                    left: toPercent(Math.min(start, end) - low),
                    width: toPercent(Math.abs(end - start)),
                    background: color,
                  }}
                />
              ) : (
                <i class="fw-total" />
              )}
            </td>
            <td class="fw-number">{text}</td>
          </tr>
        ))}
        {outcome && (
          <tr data-total>
            <th scope="row" colSpan={2}>
              <span>{outcome[0]}</span>
            </th>
            <td class="fw-number">{outcome[1]}</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}
