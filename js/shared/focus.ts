// Focus and double-click handling for controls that are removed from the DOM when activated.

/**
 * Suppress the second click of a double click if the first removed its button or hit one marked
 * `data-once`. Another control, such as the next rule's delete button, may be under the pointer.
 */
export function suppressDoubleClicks(root: HTMLElement, signal: AbortSignal) {
  let clickedButton: Element | null = null;
  function onMouseEvent(event: MouseEvent) {
    if (event.detail < 2) {
      clickedButton = (event.target as Element).closest("button");
    } else if (
      clickedButton &&
      (!clickedButton.isConnected || clickedButton.hasAttribute("data-once"))
    ) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  for (const type of ["mousedown", "click"] as const)
    root.addEventListener(type, onMouseEvent, { signal, capture: true });
}

/** When the focused element is removed, focus its nearest visible ancestor to keep shortcuts. */
export function restoreFocusOnRemoval(root: HTMLElement, signal: AbortSignal) {
  let focusPath: HTMLElement[] = [];
  function onFocus(event: Event) {
    const eventPath = event.composedPath() as HTMLElement[];
    focusPath = eventPath.slice(0, eventPath.indexOf(root));
  }
  function onBlur() {
    const blurredPath = focusPath;
    // Some browsers also blur an element that is about to be removed.
    setTimeout(() => {
      if (focusPath === blurredPath) focusPath = [];
    });
  }
  const observer = new MutationObserver(() => {
    const { activeElement, body } = root.ownerDocument;
    if (!focusPath.length || focusPath[0].isConnected || activeElement !== body) return;
    const ancestor = focusPath.find((element) => element.getClientRects().length);
    if (ancestor && !ancestor.hasAttribute("tabindex")) {
      ancestor.setAttribute("tabindex", "-1");
      ancestor.addEventListener("blur", () => ancestor.removeAttribute("tabindex"), { once: true });
    }
    ancestor?.focus({ preventScroll: true });
  });
  observer.observe(root, { childList: true, subtree: true });
  root.addEventListener("focusin", onFocus, { signal });
  root.addEventListener("focusout", onBlur, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
}
