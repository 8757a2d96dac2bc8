/** Offer `text` as a download. `contextElement` may be in a shadow DOM or another window. */
export function saveFile(name: string, text: string, contextElement: Element) {
  const link = contextElement.ownerDocument.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
