/**
 * Add `css` to the document or shadow root of `element`, unless it is there already.
 *
 * Every added style sheet restyles the whole page, and slows each later restyle, so the views share
 * theirs. JupyterLab renders a view before it attaches it to the document.
 */
export function addStyleSheet(element: Element, css: string) {
  const root = element.getRootNode();
  const parent = root instanceof ShadowRoot ? root : element.ownerDocument.body;
  const sheets = [...parent.children].filter((child) => child.matches("style.fw-style"));
  if (sheets.some((sheet) => sheet.textContent === css)) return;
  const sheet = element.ownerDocument.createElement("style");
  parent.append(Object.assign(sheet, { className: "fw-style", textContent: css }));
}
