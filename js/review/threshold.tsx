// The decision threshold over the histogram of probabilities, beside the confusion matrix.

import { useRef, useState } from "preact/hooks";
import type {
  ConfusionSection,
  Metric,
  ReviewActions,
  ThresholdSection,
} from "../generated/protocol";
import { formatAriaNumber } from "../shared/aria";
import type { Scale } from "../shared/axes";
import { Chart } from "../shared/chart";
import { NumberField } from "../shared/controls";
import { formatCount, formatNumber } from "../shared/format";
import { createDragHandlers, type DragPhase, useCoalescedRequests } from "../shared/gestures";
import { getArrowSign } from "../shared/keys";
import { clamp } from "../shared/math";
import { useActions } from "../shared/widget";
import { ConfusionTable, formatScoreValue } from "./tables";

const STEP = 0.01;
const PAGE_KEY_STEPS: Record<string, number> = { PageDown: -10, PageUp: 10 };

const getKeySteps = (key: string) => PAGE_KEY_STEPS[key] ?? getArrowSign(key);
const snapToStep = (value: number) => +clamp(value, [STEP, 1 - STEP]).toFixed(2);

/** A vertical line at `value`. Without a threshold it is a dashed line at 0.5. */
export function ThresholdMarker({ value, x, y }: { value: number | null; x: Scale; y: Scale }) {
  const [bottom, top] = y.range();
  return (
    <g class="fw-threshold" data-set={value !== null} transform={`translate(${x(value ?? 0.5)})`}>
      <line y1={bottom} y2={top} />
      <rect x={-21} y={top - 8} width={42} height={18} rx={9} />
      <text y={top + 1} dy="0.34em" text-anchor="middle">
        {value === null ? "↔" : formatNumber(value, undefined, 2)}
      </text>
    </g>
  );
}

export function ThresholdPanel(props: {
  threshold: ThresholdSection;
  confusion: ConfusionSection;
  metric: Metric;
}) {
  const { threshold, metric } = props;
  const dispatch = useActions<ReviewActions>();
  const requests = useCoalescedRequests();
  const [draft, setDraft] = useState<number>();
  const [preview, setPreview] = useState<ConfusionSection>();
  // The value of the gesture in progress. A ref, because events can outpace rendering.
  const gestureValue = useRef<number | undefined>(undefined);
  const value = draft ?? threshold.value;
  const confusion = (draft !== undefined && preview) || props.confusion;

  function previewValue(next: number) {
    if (next === gestureValue.current) return;
    gestureValue.current = next;
    setDraft(next);
    requests.send(async () => {
      const { ok, result } = await dispatch("preview_threshold", { threshold: next });
      if (ok) setPreview(result);
    });
  }
  async function endGesture(isCancelled = false) {
    if (gestureValue.current === undefined) return;
    const next = isCancelled ? threshold.value : gestureValue.current;
    gestureValue.current = undefined;
    await requests.send(() => dispatch("set_threshold", { threshold: next }));
    if (gestureValue.current !== undefined) return;
    setDraft(undefined);
    setPreview(undefined);
  }
  function onDrag(fraction: number, _: number, phase: DragPhase) {
    if (phase !== "start" && gestureValue.current === undefined) return;
    if (phase === "end") endGesture();
    else previewValue(snapToStep(fraction));
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") endGesture(true);
    if (!getKeySteps(event.key)) return;
    event.preventDefault();
    previewValue(
      snapToStep((gestureValue.current ?? value ?? 0.5) + getKeySteps(event.key) * STEP),
    );
  }
  const renderOverlay = (x: Scale, y: Scale) => (
    <>
      <ThresholdMarker {...{ value, x, y }} />
      <rect
        class="fw-threshold-area"
        role="slider"
        tabindex={0}
        aria-label="Decision threshold"
        aria-valuemin={0}
        aria-valuemax={1}
        aria-valuenow={formatAriaNumber(value ?? 0.5)}
        x={x(0)}
        y={0}
        width={Math.max(0, x(1) - x(0))}
        height={y.range()[0]}
        {...createDragHandlers(onDrag)}
        onPointerCancel={() => endGesture(true)}
        onKeyDown={onKeyDown}
        onKeyUp={(event) => getKeySteps(event.key) && endGesture()}
        onBlur={() => endGesture()}
      />
    </>
  );
  return (
    <div class="fw-sections">
      <div class="fw-stack">
        <Chart chart={threshold.chart} height={200} renderOverlay={renderOverlay} />
        <div class="fw-row">
          <span class="fw-label-cell">
            Predict <b>{threshold.label}</b> from
          </span>
          <NumberField
            label="Threshold"
            value={value}
            size={6}
            placeholder="not set"
            onCommit={(next) =>
              dispatch("set_threshold", { threshold: `${next}`.trim() ? next : null })
            }
          />
          {threshold.value === null ? (
            <span class="fw-muted">or drag the line</span>
          ) : (
            <button type="button" onClick={() => dispatch("set_threshold", { threshold: null })}>
              Remove
            </button>
          )}
        </div>
      </div>
      <div class="fw-stack">
        <div class="fw-row fw-heading">
          <b>Confusion matrix</b>
          <span class="fw-label-cell" role="status">
            {metric.name} <b>{formatScoreValue(confusion.score)}</b>
          </span>
        </div>
        <ConfusionTable {...confusion} />
        {confusion.sample !== null && (
          <span class="fw-muted">On a sample of {formatCount(confusion.sample, "row")}</span>
        )}
      </div>
    </div>
  );
}
