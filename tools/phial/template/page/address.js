// The address after # is the page's whole state, so every view has a link, and Back returns to the view before.
import {html} from 'dom.js';

/** @typedef {import('types.js').State} State */

/** What stays as it is when the reader goes on to another method: the switches, the sizes, and the path that is being read. */
const LASTING = ['pis', 'exceptions', 'names', 'form', 'facts', 'sizes', 'max', 'level', 'call', 'finding'];

/** Browsers refuse an address that changes too often, so a gesture is written only at these intervals, in milliseconds. */
const WRITE_DELAY = 120;
const GESTURE_PAUSE = 500;

let state = new URLSearchParams(location.hash.slice(1));
let timer = 0;
let lastGesture = -Infinity;

/** @type {(isChoice: boolean) => void} */
let listener;

/** @type {(name: string, otherwise?: string) => string} */
export function setting(name, otherwise = '') {
  const value = state.get(name);
  return value === null ? otherwise : value;
}

/** @param {string[]} names */
export const settingsBut = names => String(new URLSearchParams([...state].filter(([name]) => !names.includes(name))));

function write() {
  clearTimeout(timer);
  timer = 0;
  history.replaceState(null, '', `#${state}`);
}

/**
 * An empty value removes its setting.
 * @param {State} changes
 */
function apply(changes) {
  Object.entries(changes).forEach(([name, value]) => value ? state.set(name, value) : state.delete(name));
}

/** @param {State} changes */
function push(changes) {
  if (timer) write();
  const before = String(state);
  apply(changes);
  if (String(state) !== before) history.pushState(null, '', `#${state}`);
}

/**
 * Notes what the page shows already, without a step in the history.
 * @param {State} changes
 */
export function amend(changes) {
  apply(changes);
  timer = timer || window.setTimeout(write, WRITE_DELAY);
}

/**
 * Notes one move of a gesture, such as dragging or typing. The whole gesture is one step in the history.
 * @param {State} changes
 */
export function noteGesture(changes) {
  (performance.now() - lastGesture > GESTURE_PAUSE ? push : amend)(changes);
  lastGesture = performance.now();
}

/** @param {State} changes */
export function change(changes) {
  push(changes);
  lastGesture = -Infinity;
  listener(true);
}

/** @param {State} changes */
export function changeByGesture(changes) {
  noteGesture(changes);
  listener(true);
}

/** @param {State} changes */
export const addressOf = changes => `#${new URLSearchParams(Object.entries(changes).filter(([, value]) => value))}`;

/**
 * The address of a place in a method, as seen from the current view.
 * @param {string} method @param {string} select @param {State} more
 */
export const addressIn = (method, select, more = {}) =>
  addressOf({method, select, ...Object.fromEntries(LASTING.map(name => [name, setting(name)])), ...more});

/** @param {string} href @param {string} text @param {string} title */
export const link = (href, text, title = '') => html('a', title ? {href, title} : {href}, [text]);

/**
 * The panes may have been resized since a link to a method was made, and the address that it leaves may not be written yet.
 * @param {MouseEvent} event
 */
function prepareLink(event) {
  const target = /** @type {Element} */ (event.target).closest('a[href^="#method="]');
  if (timer) write();
  if (!target) return;
  const wanted = Object.fromEntries(new URLSearchParams((target.getAttribute('href') || '').slice(1)));
  target.setAttribute('href', addressOf({...wanted, sizes: setting('sizes'), max: setting('max')}));
}

/**
 * The listener learns whether the reader made a choice within the view, or came to it by a link or by Back.
 * @param {(isChoice: boolean) => void} onChange
 */
export function watchAddress(onChange) {
  listener = onChange;
  document.addEventListener('click', prepareLink, true);
  window.onpopstate = () => {
    clearTimeout(timer);
    timer = 0;
    lastGesture = -Infinity;
    state = new URLSearchParams(location.hash.slice(1));
    listener(false);
  };
}
