import type { Host } from "@anywidget/types";

/** Import JavaScript source as a module and return its default export. */
async function importSource<T>(source: string): Promise<T> {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  try {
    return (await import(url)).default;
  } finally {
    URL.revokeObjectURL(url);
  }
}

/** Import the source of a `Bundle` widget. Modules cannot be unloaded, so each is cached. */
export function importBundle<T>(host: Host, reference: string): Promise<T> {
  const globalScope = globalThis as { fuzzywidgetsBundles?: Record<string, Promise<unknown>> };
  globalScope.fuzzywidgetsBundles ??= {};
  const cache = globalScope.fuzzywidgetsBundles;
  cache[reference] ??= host
    .getModel<{ source: string }>(reference)
    .then((model) => importSource(model.get("source")))
    .catch((error) => {
      delete cache[reference]; // The model may not have arrived yet, so allow a retry.
      throw error;
    });
  return cache[reference] as Promise<T>;
}
