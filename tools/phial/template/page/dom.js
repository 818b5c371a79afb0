// Making elements. Text from the input only ever enters the document as text nodes.

/** @typedef {import('types.js').Child} Child */
/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Element} node @param {Child[]} children */
export function setChildren(node, children) {
  node.replaceChildren();
  children.forEach(child => child && node.append(child));
}

/** @type {<T extends Element>(node: T, attributes: Attributes, children: Child[]) => T} */
const filled = (node, attributes, children) => {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, String(value)));
  setChildren(node, children);
  return node;
};

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, children = []) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, children = []) => filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} classes @param {Child} child */
export const span = (classes, child) => html('span', {class: classes}, [child]);

/** @param {Attributes} attributes @param {string} text @param {() => void} onClick */
export function button(attributes, text, onClick) {
  const element = html('button', attributes, [text]);
  element.onclick = onClick;
  return element;
}

/** @type {(children: Child[], separator: string) => Child[]} */
export const joined = (children, separator) => children.flatMap((child, i) => i ? [separator, child] : [child]);

/** @template K, V @param {Map<K, V[]>} lists @param {K} key @param {V} item */
export function addTo(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
