import type { ExplorerActions, ExplorerState } from "../generated/protocol";
import { useOptimisticValue } from "../shared/gestures";
import { useUniqueId } from "../shared/ids";
import { ChildWidget, defineWidget, useActions } from "../shared/widget";
import css from "./style.css";

const ARROW_KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function Explorer(state: ExplorerState) {
  const { tabs, active_tab, side_by_side, panels, editor, rules, files } = state;
  const dispatch = useActions<ExplorerActions>();
  const [pendingTab, requestTab] = useOptimisticValue<string>();
  const panelId = useUniqueId();
  function moveFocus(event: KeyboardEvent, index: number) {
    if (!(event.key in ARROW_KEY_STEPS)) return;
    event.preventDefault();
    const tabButtons = (event.currentTarget as Element).parentElement?.querySelectorAll("button");
    tabButtons?.[(index + ARROW_KEY_STEPS[event.key] + tabs.length) % tabs.length].focus();
  }
  return (
    <div class="fw-stack">
      <div class="fw-header">
        <div class="fw-tabs" role="tablist" aria-label="Views">
          {tabs.map((name, index) => (
            <button
              key={name}
              type="button"
              role="tab"
              aria-selected={name === active_tab}
              aria-controls={panelId}
              tabIndex={name === active_tab ? 0 : -1}
              data-pending={name === pendingTab}
              onClick={() => requestTab(name, () => dispatch("open_tab", { title: name }))}
              onKeyDown={(event) => moveFocus(event, index)}
            >
              {name}
            </button>
          ))}
        </div>
        <ChildWidget reference={files} />
      </div>
      <div
        id={panelId}
        role="tabpanel"
        aria-label={active_tab}
        class="fw-panels"
        data-side-by-side={side_by_side}
      >
        {Object.entries(panels).map(([name, reference]) => (
          <div key={reference} class="fw-tab" hidden={name !== active_tab}>
            <ChildWidget reference={reference} />
          </div>
        ))}
        <ChildWidget key="editor" reference={editor} />
        <div key="rules" class="fw-rules-panel">
          <ChildWidget reference={rules} />
        </div>
      </div>
    </div>
  );
}

export default defineWidget(Explorer, css);
