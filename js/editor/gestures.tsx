// Pointer and keyboard handlers for sets and their handles.

import type { SVGAttributes } from "preact";
import { useRef, useState } from "preact/hooks";
import type { VariableState } from "../generated/protocol";
import { formatAriaNumber } from "../shared/aria";
import type { Scale } from "../shared/axes";
import { formatValue } from "../shared/format";
import { getArrowDirection } from "../shared/keys";
import { clamp } from "../shared/math";
import type { SetsDraft } from "./draft";
import { applyDrag, type DragTarget } from "./drag";
import { getHandles, type Handle } from "./handles";
import { findLinkedSets, type Partition } from "./links";

/** Minimum pointer travel for a drag, so that a click selects a set without moving it. */
const DRAG_THRESHOLD_PX = 3;
/** With more handles than this, only the selected set shows its own. */
const MAX_HANDLES = 21;

interface GestureOptions {
  variable: VariableState;
  draft: SetsDraft;
  getPartition: () => Partition;
  selected: number;
  onSelect: (set: number) => void;
}

export function useSetGestures({
  variable,
  draft,
  getPartition,
  selected,
  onSelect,
}: GestureOptions) {
  const dragRef = useRef<{
    initialPartition: Partition;
    target: DragTarget;
    x: number;
    y: number;
    moved?: boolean;
  }>(null);
  // The handle or set that is under the pointer or has the focus, and so is about to move.
  const [activeTarget, setActiveTarget] = useState<DragTarget>();

  /** Return the other sets that the drag in progress, or one of `activeTarget`, moves. */
  function getLinkedSets() {
    const target = dragRef.current?.target ?? activeTarget;
    const partition = dragRef.current?.initialPartition ?? getPartition();
    if (!target || !(target.set in partition.sets)) return [];
    return findLinkedSets(partition, target.set, target.handle?.name);
  }

  function getPointerAttributes(
    target: DragTarget,
    x: Scale,
    y: Scale,
  ): SVGAttributes<SVGGElement> {
    return {
      onPointerEnter: () => setActiveTarget(target),
      onPointerLeave: () => setActiveTarget(undefined),
      onPointerDown(event) {
        if (event.button) return;
        onSelect(target.set);
        if (variable.sets[target.set].locked) return;
        const svg = event.currentTarget.ownerSVGElement as SVGSVGElement;
        // Capture on the svg, since selecting a set reorders its children.
        svg.setPointerCapture(event.pointerId);
        dragRef.current = {
          initialPartition: getPartition(),
          target,
          x: event.clientX,
          y: event.clientY,
        };
        const controller = new AbortController();
        const { signal } = controller;
        const createEndHandler = (onFinish: () => void) => () => {
          controller.abort();
          if (dragRef.current?.moved) onFinish();
          dragRef.current = null;
        };
        svg.addEventListener("pointermove", (moveEvent) => onPointerMove(moveEvent, x, y), {
          signal,
        });
        svg.addEventListener("pointerup", createEndHandler(draft.commit), { signal });
        svg.addEventListener("pointercancel", createEndHandler(draft.cancel), { signal });
        const cancelOnEscape = ({ key }: KeyboardEvent) =>
          key === "Escape" && createEndHandler(draft.cancel)();
        window.addEventListener("keydown", cancelOnEscape, { signal, capture: true });
      },
    };
  }

  function onPointerMove(event: PointerEvent, x: Scale, y: Scale) {
    const dragState = dragRef.current;
    if (!dragState) return;
    const [deltaX, deltaY] = [event.clientX - dragState.x, event.clientY - dragState.y];
    dragState.moved ||= Math.hypot(deltaX, deltaY) >= DRAG_THRESHOLD_PX;
    if (!dragState.moved) return;
    const { handle } = dragState.target;
    let dx = x.invert(deltaX) - x.invert(0);
    let dy = 0;
    if (handle) {
      // An out-of-range handle is rendered at the axis limit, so the drag starts there.
      dx = clamp(clamp(handle.x, x.domain()) + dx, x.domain()) - handle.x;
      dy = clamp(handle.y + y.invert(deltaY) - y.invert(0), [0, 1]) - handle.y;
    }
    draft.previewSets(
      applyDrag(dragState.initialPartition, dragState.target, dx, dy),
      dragState.target.set,
    );
  }

  function getSliderAttributes(
    target: DragTarget,
    x: Scale,
    y: Scale,
    value: number,
  ): SVGAttributes<SVGGElement> {
    const { name, locked } = variable.sets[target.set];
    const axis = target.handle?.axis ?? "x";
    const [low, high] = axis === "y" ? [0, 1] : x.domain();
    return {
      ...getPointerAttributes(target, x, y),
      role: "slider",
      tabindex: 0,
      "aria-label": `${name}: ${target.handle?.name ?? "whole set"}`,
      "aria-valuemin": formatAriaNumber(Math.min(low, value)),
      "aria-valuemax": formatAriaNumber(Math.max(high, value)),
      "aria-valuenow": formatAriaNumber(value),
      "aria-valuetext": formatValue(value, [low, high], axis === "y" ? "" : variable.unit),
      "aria-readonly": locked,
      onFocus() {
        setActiveTarget(target);
        onSelect(target.set);
      },
      onBlur() {
        setActiveTarget(undefined);
        if (!dragRef.current) draft.commit();
      },
      onKeyDown(event) {
        if (dragRef.current || event.key === "Shift") return;
        const direction = getArrowDirection(event.key);
        // Any other key commits the draft, so that an immediate undo reverts it.
        if (!direction) return draft.commit();
        event.preventDefault();
        if (locked) return;
        const [deltaX, deltaY] = direction.map((sign) => sign * (event.shiftKey ? 0.1 : 0.01));
        const [start, end] = variable.zoom ?? variable.range;
        const span = end - start;
        const [dx, dy] = {
          x: [deltaX + deltaY, 0],
          y: [0, deltaX + deltaY],
          both: [deltaX, deltaY],
        }[axis];
        const initialPartition = getPartition();
        const handle = getHandles(initialPartition.sets[target.set]).find(
          (candidate) => candidate.name === target.handle?.name,
        );
        draft.previewSets(
          applyDrag(initialPartition, { set: target.set, handle }, dx * span, dy),
          target.set,
        );
        draft.scheduleCommit();
      },
    };
  }

  function renderOverlay(x: Scale, y: Scale) {
    const sets = draft.getSets();
    const [left, right] = x.range();
    const { range, zoom } = variable;
    const isBeyondZoom = (value: number) =>
      !!zoom && (value < zoom[0] ? zoom[0] > range[0] : zoom[1] < range[1]);
    // Out-of-range knots are clamped to the ends of the range. Other off-axis handles are hidden.
    const isVisible = (candidate: Handle) =>
      (candidate.isKnot && !isBeyondZoom(candidate.x)) ||
      (x(candidate.x) > left - 8 && x(candidate.x) < right + 8);
    const allHandles = sets.length > MAX_HANDLES ? [] : sets.flatMap(getHandles);
    const showAllHandles = allHandles.length > 0 && allHandles.length <= MAX_HANDLES;
    const targets = [...sets.keys()]
      .filter((set) => showAllHandles || set === selected)
      .flatMap((set) =>
        getHandles(sets[set])
          .filter(isVisible)
          .map((handle) => ({ set, handle })),
      );
    const selectedTargets = targets.filter(({ set }) => set === selected);
    return targets.map((target) => {
      const { set, handle } = target;
      // Offset the height handle below the peak, which has its own handle.
      const getPosition = (candidate: Handle) => [
        x(clamp(candidate.x, x.domain())),
        y(candidate.y) + (candidate.axis === "y" ? 17 : 0),
      ];
      // Where handles coincide, the selected set's handle receives pointer events.
      const isOccluded =
        set !== selected &&
        selectedTargets.some(
          (other) => `${getPosition(other.handle)}` === `${getPosition(handle)}`,
        );
      return (
        <g
          key={`${variable.sets[set].name} ${handle.name}`}
          class="fw-handle"
          style={{ color: variable.sets[set].color }}
          data-selected={set === selected}
          data-occluded={isOccluded}
          data-axis={handle.axis}
          transform={`translate(${getPosition(handle)})`}
          {...getSliderAttributes(target, x, y, handle.axis === "y" ? handle.y : handle.x)}
        >
          <circle class="fw-target" r={handle.axis === "y" ? 8 : 11} />
          {handle.axis === "y" ? (
            <rect x={-7} y={-3} width={14} height={6} rx={3} />
          ) : (
            <circle r={4.5} />
          )}
        </g>
      );
    });
  }

  /** Return attributes for a set's curve, or for its keyboard-focusable label at `labelX`. */
  const getSetAttributes = (set: number, x: Scale, y: Scale, labelX?: number) =>
    labelX === undefined
      ? getPointerAttributes({ set }, x, y)
      : getSliderAttributes({ set }, x, y, labelX);

  return { getSetAttributes, renderOverlay, linkedSets: getLinkedSets() };
}
