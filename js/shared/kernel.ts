// The connection of a view to its Python widget: actions, polling and the loss of the kernel.

import type { AnyModel } from "@anywidget/types";

/** If the action raised, `ok` is false and the widget shows the message. */
type Reply<Result> = { ok: true; result: Result } | { ok: false; result: null };

export type ActionSignatures<Actions> = Record<keyof Actions, (...args: never[]) => unknown>;

/** Call a Python `@action`. It resolves after the new state has arrived, and never rejects. */
export type Dispatch<Actions extends ActionSignatures<Actions>> = <Name extends keyof Actions>(
  action: Name,
  ...args: Parameters<Actions[Name]>
) => Promise<Reply<ReturnType<Actions[Name]>>>;

export type UntypedDispatch = (action: PropertyKey, ...args: unknown[]) => Promise<Reply<unknown>>;

interface DispatchHooks {
  onFailure: () => void;
  onDisconnect: () => void;
}

export function createDispatcher(model: AnyModel, hooks: DispatchHooks): UntypedDispatch {
  // Replies are broadcast to all views of a model, so request ids include a view id.
  const viewId = Math.random().toString(36).slice(2);
  const pending = new Map<string, (reply: Reply<unknown>) => void>();
  let requestCount = 0;
  model.on("msg:custom", (reply: Reply<unknown> & { request: string }) => {
    if (pending.has(reply.request) && !reply.ok) hooks.onFailure();
    pending.get(reply.request)?.(reply);
    pending.delete(reply.request);
  });
  return (action, args = {}) =>
    new Promise((resolve) => {
      const request = `${viewId}-${requestCount++}`;
      pending.set(request, resolve);
      try {
        model.send({ request, action, args });
      } catch {
        hooks.onDisconnect(); // The comm is disposed.
      }
    });
}

/** Call `listener` when Jupyter restarts the kernel, shuts it down or switches to another. */
export function watchKernel(model: AnyModel, listener: () => void, signal: AbortSignal) {
  type Signal = Record<"connect" | "disconnect", (slot: () => void) => void>;
  model.on("comm_live_update", listener);
  const disposed = (model.widget_manager as { kernel?: { disposed?: Signal } })?.kernel?.disposed;
  disposed?.connect(listener);
  signal.addEventListener("abort", () => disposed?.disconnect(listener));
}

const POLL_INTERVAL_MS = 200;

/** Poll while Python asks for it, with one request in flight. See colab.py. */
export function pollWhileRequested(
  model: AnyModel,
  dispatch: UntypedDispatch,
  signal: AbortSignal,
) {
  let isLoopRunning = false;
  async function runLoop() {
    if (isLoopRunning) return;
    isLoopRunning = true;
    while (model.get("_is_polling") && !signal.aborted) {
      await dispatch("_poll");
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    }
    isLoopRunning = false;
  }
  model.on("change:_is_polling", runLoop);
  runLoop();
}
