// Repairs what a page reload breaks in Jupyter.
//
// A reloaded page creates the models of all open widgets at once, which blocks it. With many
// widgets, that outlasts the widget manager's two-second wait for the model of an output.
import type { Kernel, Message, Notebook, OutputList, WidgetModel } from "./jupyter";

const WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json";
const RENDER_TIMEOUT_MS = 500; // The widget manager looks for a missing model every 100 ms.

function* iterateOutputs({ cells }: Notebook): Generator<[OutputList, number]> {
  for (let cellIndex = 0; cellIndex < cells.length; cellIndex++) {
    const { outputs } = cells.get(cellIndex);
    for (let index = 0; outputs && index < outputs.length; index++) yield [outputs, index];
  }
}

/** Render again the outputs that gave up on the model with "model not found". */
function renderFailedOutputs(model: WidgetModel, modelId: string, notebook: Notebook) {
  if (!model.views || Object.keys(model.views).length) return; // closed, or rendered
  for (const [outputs, index] of iterateOutputs(notebook)) {
    const output = outputs.get(index);
    const view = output.data[WIDGET_MIME_TYPE] as { model_id: string } | undefined;
    if (view?.model_id === modelId) outputs.set(index, output.toJSON());
  }
}

/** JupyterLab updates only the displays of cells that this page has run. See snapshot.py. */
function followSnapshot(id: string, kernel: Kernel, notebook: Notebook, signal: AbortSignal) {
  const prefix = `<div class="fw-snapshot fw-snapshot-${id}">`;
  function onMessage(_sender: unknown, { header, content }: Message) {
    if (header.msg_type !== "update_display_data" || content.transient?.display_id !== id) return;
    for (const [outputs, index] of iterateOutputs(notebook)) {
      if (String(outputs.get(index).data["text/html"]).startsWith(prefix))
        outputs.set(index, { output_type: "display_data", data: content.data, metadata: {} });
    }
  }
  kernel.iopubMessage.connect(onMessage);
  signal.addEventListener("abort", () => kernel.iopubMessage.disconnect(onMessage));
}

export function recoverFromReload(model: WidgetModel, signal: AbortSignal) {
  const { kernel, context } = model.widget_manager;
  // The model's id, if it was displayed before this page created it.
  const id = model.get("_snapshot_id");
  if (!id || !context) return;
  setTimeout(() => renderFailedOutputs(model, id, context.model), RENDER_TIMEOUT_MS);
  followSnapshot(id, kernel, context.model, signal);
}
