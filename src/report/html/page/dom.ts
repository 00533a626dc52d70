export type Child = Node | string | number | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

/** Control characters but for the line feed, and the marks that reorder text. */
const INVISIBLE = /(?!\n)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function visible(text: string): string {
  return text.replace(INVISIBLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Strings become text, never markup. */
export function fill<T extends Element>(element: T, ...children: (Child | Child[])[]): T {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) {
    if (child instanceof Node) fragment.append(child);
    else if (child || child === 0) fragment.append(visible(String(child)));
  }
  element.replaceChildren(fragment);
  return element;
}

function withAttributes<T extends Element>(element: T, attributes: Attributes): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, visible(String(value)));
  }
  return element;
}

export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[K] {
  return fill(withAttributes(document.createElement(tag), attributes), ...children);
}

export function actionButton(
  label: Child | Child[],
  action: () => void,
  attributes: Attributes = {},
): HTMLButtonElement {
  const button = h("button", { type: "button", ...attributes }, label);
  button.addEventListener("click", action);
  return button;
}

export function svg(tag: string, attributes: Attributes, ...children: (Child | Child[])[]): SVGElement {
  return fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

const NUMBERS = new Intl.NumberFormat("en");
export const grouped = (n: number): string => NUMBERS.format(n);
export const counted = (n: number, noun: string): string => `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
export const signed = (n: number): string => `${n > 0 ? "+" : n < 0 ? "−" : "±"}${grouped(Math.abs(n))}`;
export const clamp = (n: number, least: number, most: number): number => Math.max(least, Math.min(most, n));
