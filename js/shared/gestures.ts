import { useMemo, useState } from "preact/hooks";
import { clamp } from "./math";

type Request = () => Promise<unknown>;

/**
 * Coalesce the requests of a continuous gesture: at most one is in flight, and only the newest is
 * queued. `send` resolves when the queue is empty; `cancel` discards the queued request.
 */
export function useCoalescedRequests() {
  return useMemo(() => {
    let pendingRequest: Request | undefined;
    let inFlight: Promise<void> | undefined;
    async function drainQueue() {
      while (pendingRequest) {
        const request: Request = pendingRequest;
        pendingRequest = undefined;
        await request();
      }
      inFlight = undefined;
    }
    function send(request: Request) {
      pendingRequest = request;
      inFlight ??= drainQueue();
      return inFlight;
    }
    function cancel() {
      pendingRequest = undefined;
    }
    return { send, cancel };
  }, []);
}

/** Hold an optimistic value, which is displayed until the newest request has a reply. */
export function useOptimisticValue<T>() {
  const requests = useCoalescedRequests();
  const [draft, setDraft] = useState<T>();
  async function send(value: T, request: Request) {
    setDraft(() => value);
    await requests.send(request);
    setDraft(undefined);
  }
  return [draft, send] as const;
}

export type DragPhase = "start" | "move" | "end";

/** Create pointer handlers that report a drag as fractions of the element's width and height. */
export function createDragHandlers(
  onDrag: (xFraction: number, yFraction: number, phase: DragPhase) => void,
) {
  const createHandler = (phase: DragPhase) => (event: PointerEvent) => {
    const element = event.currentTarget as HTMLElement;
    if (phase === "start" && event.button === 0) element.setPointerCapture(event.pointerId);
    if (!element.hasPointerCapture(event.pointerId)) return;
    const { left, bottom, width, height } = element.getBoundingClientRect();
    onDrag(clamp((event.clientX - left) / width), clamp((bottom - event.clientY) / height), phase);
  };
  return {
    onPointerDown: createHandler("start"),
    onPointerMove: createHandler("move"),
    onPointerUp: createHandler("end"),
  };
}
