// The entry module sent with each widget. It imports the main bundle, sent once per kernel.
import type { InitializeProps, Render, RenderProps } from "@anywidget/types";
import { importBundle } from "../shared/bundles";
import { disableInitializationTimeout, resumeMessagesAfterTimeout } from "./initialization";
import { getJupyterModel } from "./jupyter";
import { recoverFromReload } from "./reload";

export default {
  initialize({ model: proxy, signal }: InitializeProps) {
    const model = getJupyterModel(proxy);
    if (!model) return;
    disableInitializationTimeout(model);
    resumeMessagesAfterTimeout(model);
    recoverFromReload(model, signal);
  },
  async render(props: RenderProps) {
    const { host, model, signal } = props;
    const render = await importBundle<Render>(host, model.get("_bundles").main);
    if (!signal.aborted) render(props);
  },
};
