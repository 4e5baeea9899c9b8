// Builds elements. A string always becomes a text node, so nothing that a program names can become markup.

type Attributes = Record<string, string | number>;
export type Child = Node | string | null;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child !== null) element.append(child);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[K] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function setChildren(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== null));
}

export function button(label: string, action: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.2 2.6l1.4 1.4-4 4 4 4-1.4 1.4L4.8 8z",
  play: "M4.5 2.5v11l9-5.5z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  forward: "M5.8 2.6L4.4 4l4 4-4 4 1.4 1.4L11.2 8z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
  plus: "M7 3h2v4h4v2H9v4H7V9H3V7h4z",
  minus: "M3 7h10v2H3z",
  enlarge: "M8 1l4 4.5H4zM8 15l4-4.5H4zM2 7.25h12v1.5H2z",
};

export function icon(name: keyof typeof ICONS): SVGElement {
  return svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}

export function iconButton(name: keyof typeof ICONS, label: string, action: () => void): HTMLButtonElement {
  const element = button("", action, { class: "pic-icon", "aria-label": label, title: label });
  element.append(icon(name));
  return element;
}

export function checkbox(
  label: string,
  checked: boolean,
  change: (checked: boolean) => void,
): { element: HTMLElement; box: HTMLInputElement } {
  const box = html("input", { type: "checkbox", name: label });
  box.checked = checked;
  box.addEventListener("change", () => change(box.checked));
  return { element: html("label", { class: "pic-check" }, box, label), box };
}

/** Scrolls only the pane. `scrollIntoView` would also move the page, and a course page that embeds it. */
export function scrollWithin(pane: Element, element: Element): void {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    pane.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
}

/** Gives a function that has `work` done once before the next paint, however often it is called. */
export function oncePerFrame(work: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}
