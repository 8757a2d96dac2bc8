// A point on a chart that a pointer or the arrow keys move.

import { useRef } from "preact/hooks";
import { formatAriaNumber } from "../shared/aria";
import type { Scale } from "../shared/axes";
import { formatNumber } from "../shared/format";
import { getArrowDirection } from "../shared/keys";
import { clamp } from "../shared/math";

const KEY_STEP_COUNT = 100; // key presses across an axis

interface DragHandleProps {
  label: string;
  scales: [Scale, Scale];
  point: [number, number];
  axis: "x" | "y" | "both";
  color: string;
  radius?: number;
  /** A letter inside the circle. */
  text?: string;
  /** Receives a point within the axes. */
  onMove: (x: number, y: number) => unknown;
}

export function DragHandle({ label, scales, point, axis, color, ...props }: DragHandleProps) {
  const [x, y] = scales;
  const [left, top] = scales.map((scale, i) => scale(clamp(point[i], scale.domain())));
  const pointerOffset = useRef([0, 0]);
  const moveTo = (newX: number, newY: number) =>
    props.onMove(
      axis === "y" ? point[0] : clamp(newX, x.domain()),
      axis === "x" ? point[1] : clamp(newY, y.domain()),
    );
  function onKeyDown(event: KeyboardEvent) {
    const direction = getArrowDirection(event.key);
    if (!direction) return;
    event.preventDefault();
    const [dx, dy] = scales.map((scale, i) => {
      const [low, high] = scale.domain();
      const sign = axis === "both" ? direction[i] : direction[0] + direction[1];
      return (sign * (high - low)) / KEY_STEP_COUNT;
    });
    moveTo(point[0] + dx, point[1] + dy);
  }
  const valueIndex = +(axis === "y");
  const texts = point.map((value, i) => formatNumber(value, scales[i].domain()));
  return (
    <g
      class="fw-drag-handle"
      data-axis={axis}
      role="slider"
      tabindex={0}
      aria-label={label}
      aria-valuenow={formatAriaNumber(point[valueIndex])}
      aria-valuemin={formatAriaNumber(scales[valueIndex].domain()[0])}
      aria-valuemax={formatAriaNumber(scales[valueIndex].domain()[1])}
      aria-valuetext={axis === "both" ? texts.join(", ") : texts[valueIndex]}
      transform={`translate(${left},${top})`}
      style={{ "--color": color }}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        if (event.button) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        pointerOffset.current = [event.clientX - left, event.clientY - top];
      }}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        const [offsetX, offsetY] = pointerOffset.current;
        moveTo(x.invert(event.clientX - offsetX), y.invert(event.clientY - offsetY));
      }}
    >
      <circle r={14} fill="transparent" />
      <circle class="fw-drag-point" r={props.radius ?? 5.5} />
      {props.text && (
        <text dy="0.35em" text-anchor="middle">
          {props.text}
        </text>
      )}
    </g>
  );
}
