// The front end of the Python widget base class: receives state and dispatches actions.

import type { Host, RenderProps } from "@anywidget/types";
import { type ComponentType, createContext, render } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { StripState, ViewActions } from "../generated/protocol";
import { importBundle } from "./bundles";
import { ErrorMessage, trackActiveControl } from "./error";
import { restoreFocusOnRemoval, suppressDoubleClicks } from "./focus";
import {
  type ActionSignatures,
  createDispatcher,
  type Dispatch,
  pollWhileRequested,
  type UntypedDispatch,
  watchKernel,
} from "./kernel";
import { ScoreStrip } from "./strip";
import { addStyleSheet } from "./styles";
import theme from "./theme.css";
import { decodeArrays } from "./transport";

interface Connection {
  dispatch: UntypedDispatch;
  /** A shared bundle, or undefined until Python has sent it. */
  loadBundle: <T>(name: string) => Promise<T> | undefined;
  host: Host;
}

const ConnectionContext = createContext<Connection>(undefined as never);

/** The dispatcher of the enclosing widget, typed by its `*Actions` interface in protocol.ts. */
export const useActions = <Actions extends ActionSignatures<Actions>>() =>
  useContext(ConnectionContext).dispatch as Dispatch<Actions>;

/** A shared bundle such as plotly, or undefined while it loads. */
export function useBundle<T>(name: string): T | undefined {
  const bundlePromise = useContext(ConnectionContext).loadBundle<T>(name);
  const [loaded, setLoaded] = useState<{ name: string; code: T }>();
  useEffect(
    () => void bundlePromise?.then((code) => setLoaded({ name, code })),
    [bundlePromise, name],
  );
  return loaded?.name === name ? loaded.code : undefined;
}

async function renderChild(host: Host, reference: string, el: HTMLElement, signal: AbortSignal) {
  // anywidget waits ten seconds for the child's module, which a blocked page can outlast.
  const child = await host.getWidget(reference).catch(() => host.getWidget(reference));
  if (!signal.aborted) await child.render({ el, signal });
}

/** Renders a nested widget. `reference` is its anywidget model reference. */
export function ChildWidget({ reference }: { reference: string }) {
  const { host } = useContext(ConnectionContext);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const controller = new AbortController();
    const el = element.current as HTMLDivElement;
    renderChild(host, reference, el, controller.signal);
    return () => controller.abort();
  }, [host, reference]);
  return <div ref={element} />;
}

/** CSS that hides the still picture which precedes a running widget. See snapshot.py. */
const buildSnapshotCss = (id: string) =>
  `.fw-snapshot-${id}, .jp-OutputArea-child:has(.fw-snapshot-${id}) {display: none !important}`;

const TEXT_INPUT_SELECTOR = "input[type=text], input[type=search], textarea";

/** Turn a component that takes Python's state as its props into a bundle's default export. */
export function defineWidget<State extends object>(
  View: ComponentType<State>,
  ...styleSheets: string[]
) {
  return ({ model, el, host, signal }: RenderProps) => {
    for (const css of [theme, ...styleSheets]) addStyleSheet(el, css);
    let isDisconnected = false;
    function onDisconnect() {
      isDisconnected = true;
      renderView();
    }
    // A repeated error changes no trait, but the control that caused it must be reset.
    const dispatch = createDispatcher(model, { onFailure: renderView, onDisconnect });
    const getAnchor = trackActiveControl(el, signal);
    const dispatchToView = dispatch as Dispatch<ViewActions>;
    const loadBundle = <T,>(name: string) => {
      const reference = model.get("_bundles")[name];
      return reference ? importBundle<T>(host, reference) : undefined;
    };
    function onKeyDown(event: KeyboardEvent) {
      // Jupyter binds plain keys to whatever has the focus, in spite of data-lm-suppress-shortcuts:
      // arrows would not move a slider or a menu, and X would cut the cell.
      const isRunCellShortcut = event.shiftKey && event.key === "Enter";
      if (!(event.ctrlKey || event.metaKey || event.altKey || isRunCellShortcut))
        event.stopPropagation();
      const isUndoShortcut = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
      // Only workbench views have a history. They define the `scores` trait, possibly as null.
      if (!isUndoShortcut || model.get("scores") === undefined) return;
      if ((event.target as Element).matches(TEXT_INPUT_SELECTOR)) return; // Native text undo.
      event.preventDefault();
      event.stopPropagation();
      dispatchToView(event.shiftKey ? "redo" : "undo");
    }
    let state = decodeArrays(model.get("state")) as State;
    function renderView() {
      if (signal.aborted) return;
      const error = model.get("error");
      const snapshotId = model.get("_snapshot_id");
      const scores: StripState | null | undefined = model.get("scores");
      render(
        // biome-ignore lint/a11y/noStaticElementInteractions: listens to keys of the controls inside
        <div class="fw" data-lm-suppress-shortcuts="true" onKeyDown={onKeyDown}>
          {snapshotId && <style>{buildSnapshotCss(snapshotId)}</style>}
          {isDisconnected && (
            <p class="fw-prompt fw-stopped" role="alert">
              The kernel has stopped, so this is a still picture. Run the cell to continue.
              {scores?.undo_description && ` ${scores.save.text.replace(/\.$/, "")}.`}
            </p>
          )}
          <div inert={isDisconnected}>
            {scores && <ScoreStrip {...scores} dispatch={dispatchToView} />}
            <ConnectionContext.Provider value={{ dispatch, loadBundle, host }}>
              <View {...state} />
            </ConnectionContext.Provider>
          </div>
          {error && !isDisconnected && (
            <ErrorMessage
              message={error}
              anchor={getAnchor()}
              onDismiss={() => dispatchToView("clear_error")}
            />
          )}
        </div>,
        el,
      );
    }
    model.on("change:state", () => {
      state = decodeArrays(model.get("state")) as State;
      renderView();
    });
    for (const trait of ["scores", "error", "_bundles", "_snapshot_id"])
      model.on(`change:${trait}`, renderView);
    watchKernel(model, onDisconnect, signal);
    pollWhileRequested(model, dispatch, signal);
    suppressDoubleClicks(el, signal);
    restoreFocusOnRemoval(el, signal);
    signal.addEventListener("abort", () => render(null, el));
    renderView();
  };
}
