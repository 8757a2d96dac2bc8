// An action's error, shown beside the control that caused it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "./math";

/** A control's box, relative to its widget. */
type Anchor = Pick<DOMRect, "left" | "top" | "bottom">;

const GAP = 6;

/** Return a getter for the box of the control that was used last inside `root`. */
export function trackActiveControl(root: HTMLElement, signal: AbortSignal) {
  let anchor: Anchor | undefined;
  function recordAnchor(event: Event) {
    const target = event.target as Element;
    const origin = root.querySelector(".fw")?.getBoundingClientRect();
    if (!origin || target.closest(".fw-error")) return;
    const { left, top, bottom } = target.getBoundingClientRect();
    anchor = { left: left - origin.left, top: top - origin.top, bottom: bottom - origin.top };
  }
  // A text field commits when it loses the focus, which is after the pointerdown elsewhere.
  for (const type of ["pointerdown", "keydown", "change"])
    root.addEventListener(type, recordAnchor, { signal, capture: true });
  return () => anchor;
}

export function ErrorMessage(props: { message: string; anchor?: Anchor; onDismiss: () => void }) {
  const { message, anchor, onDismiss } = props;
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const widget = (element.parentElement as Element).getBoundingClientRect();
    const { left, top, bottom } = anchor ?? { left: 0, top: 0, bottom: 0 };
    const above = top - GAP - element.offsetHeight;
    const maxTop = Math.max(widget.height - element.offsetHeight, 0);
    const isAbove = above >= 0 && (widget.top + top > innerHeight / 2 || bottom + GAP > maxTop);
    element.style.top = `${Math.min(isAbove ? above : bottom + GAP, maxTop)}px`;
    element.style.left = `${clamp(left, [0, widget.width - element.offsetWidth])}px`;
    if (anchor) element.scrollIntoView({ block: "nearest" });
  }, [message, anchor]);
  return (
    <div ref={ref} class="fw-error" role="alert">
      <pre>{message}</pre>
      <button type="button" class="fw-borderless" onClick={onDismiss}>
        Dismiss
      </button>
    </div>
  );
}
