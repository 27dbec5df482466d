/** Building the page. Strings always become text, never markup. */

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */

/** Replaces an element's children. @template {Element} E @param {E} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/**
 * An HTML element. Attributes named `on...` are listeners.
 * @param {string} tag @param {Record<string, any>} [attributes] @param {...Child} children
 * @returns {HTMLElement}
 */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

/** The same for SVG. @param {string} tag @param {Record<string, any>} [attributes] @param {...Child} children */
export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} path stroked on a grid of 24 by 24 */
export const icon = (path) =>
  svg("svg", { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: path }));

/** @param {string | URL} url */
export function loadStyle(url) {
  document.head.append(h("link", { rel: "stylesheet", href: url }));
}

/**
 * Shows a modal dialog, which leaves the page when it closes.
 * @param {string} title @param {...Child} children @returns {HTMLDialogElement}
 */
export function openDialog(title, ...children) {
  const close = () => dialog.close();
  const body = h("div", { class: "body stack", tabindex: -1 }, children);
  const dialog = h(
    "dialog",
    {
      "aria-label": title,
      onclose: () => dialog.remove(),
      onmousedown: (event) => event.target === dialog && close(),
    },
    h(
      "header",
      {},
      h("h2", {}, title),
      h("button", { class: "icon quiet", "aria-label": "Close", onclick: close }, icon("M6 6l12 12M18 6L6 18")),
    ),
    body,
  );
  document.body.append(dialog);
  dialog.showModal();
  // Not the Close button, so that the arrows scroll and Tab comes to the content.
  if (!body.contains(document.activeElement)) body.focus();
  return dialog;
}

const spoken = h("div", { class: "visually-hidden", role: "status" });
const shown = h("div", { class: "toast", popover: "manual" });
document.body.append(spoken, shown);
let toastTimer;

/** Tells a screen reader. @param {string} text */
export function announce(text) {
  // An open dialog silences everything outside it.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(spoken);
  requestAnimationFrame(() => (spoken.textContent = text));
}

/** Shows a line for a few seconds. @param {string} text */
export function toast(text, { bad = false } = {}) {
  announce(text);
  shown.textContent = text;
  shown.classList.toggle("bad", bad);
  shown.togglePopover(false);
  shown.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => shown.togglePopover(false), bad ? 8000 : 3000);
}
