// The parts of Jupyter's widget manager and models that the loader uses. Other hosts lack them.
import type { AnyModel } from "@anywidget/types";

type MimeBundle = Record<string, unknown>;

export interface Message {
  header: { msg_type: string };
  content: { data: MimeBundle; transient?: { display_id?: string } };
}

export interface OutputList {
  length: number;
  get(index: number): { data: MimeBundle; toJSON(): object };
  set(index: number, output: object): void;
}

export interface Notebook {
  cells: { length: number; get(index: number): { outputs?: OutputList } };
}

export interface Kernel {
  iopubMessage: Record<
    "connect" | "disconnect",
    (slot: (sender: unknown, message: Message) => void) => void
  >;
}

interface WidgetManager {
  kernel: Kernel;
  context?: { model: Notebook };
}

/** The Backbone model behind anywidget's proxy. */
export interface WidgetModel {
  widget_manager: WidgetManager;
  views?: object;
  comm?: { on_msg(handler: unknown): void; send(data: object): void };
  get(name: "_esm" | "_snapshot_id"): string;
  initialize(...args: unknown[]): void;
  _handle_comm_msg(message: object): Promise<void>;
}

/** Return the model behind `proxy`, or undefined if the host has no Jupyter kernel connection. */
export function getJupyterModel(proxy: AnyModel): WidgetModel | undefined {
  if (!(proxy.widget_manager as Partial<WidgetManager> | undefined)?.kernel) return;
  return (proxy.set as (attributes: object) => unknown)({}) as WidgetModel; // returns `this`
}
