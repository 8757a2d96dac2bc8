// Repairs anywidget's timeout on the initialization of a Jupyter model.
//
// A model that has not imported its module within two seconds logs "Failed to initialize model" and
// drops every later message. The import outlasts that in a blocked page. It never completes for a
// model that Python closes at once, as in `fw.explore().workbench`.
import type { WidgetModel } from "./jupyter";

/** The prototype of anywidget's model class, and that of its base class in ipywidgets. */
function getPrototypes(model: WidgetModel): [WidgetModel, WidgetModel] {
  const prototype = Object.getPrototypeOf(model);
  return [prototype, Object.getPrototypeOf(prototype)];
}

/**
 * Create later models that have the same module as `model` without the timeout. Their messages do
 * not wait for the import either, since the module handles none before it renders.
 */
export function disableInitializationTimeout(model: WidgetModel) {
  const [prototype, base] = getPrototypes(model);
  const source = model.get("_esm");
  const patchMarker = Symbol.for(source); // Each model imports its own instance of this module.
  if (patchMarker in prototype) return;
  Object.assign(prototype, { [patchMarker]: true });
  const { initialize } = prototype;
  prototype.initialize = function (this: WidgetModel, ...args) {
    if (this.get("_esm") !== source) return initialize.apply(this, args);
    this._handle_comm_msg = base._handle_comm_msg;
    const { timeout } = AbortSignal;
    AbortSignal.timeout = () => new AbortController().signal;
    try {
      initialize.apply(this, args);
    } finally {
      AbortSignal.timeout = timeout;
    }
  };
}

/** Receive messages again if `model` has timed out, as the first models of a page can. */
export function resumeMessagesAfterTimeout(model: WidgetModel) {
  model._handle_comm_msg({ content: { data: {} } }).catch(() => {
    const [, base] = getPrototypes(model);
    model.comm?.on_msg(base._handle_comm_msg.bind(model));
    model.comm?.send({ method: "request_state" }); // An update may have been dropped.
  });
}
