// Signs at the edges of a pane, which count what is marked beyond each edge. A click on one brings the nearest such thing into view.
import {button, html} from 'dom.js';

const COUNTED = ['.chosen', '.definition', '.use', '.path'].map(mark => `.row${mark}, g${mark}:not(.trunk)`).join(', ');

/** @type {[side: string, arrow: string, distance: (box: DOMRect, frame: DOMRect) => number][]} */
const SIDES = [
  ['above', '\u25b2', (box, frame) => frame.top - box.bottom], ['below', '\u25bc', (box, frame) => box.top - frame.bottom],
  ['left', '\u25c0', (box, frame) => frame.left - box.right], ['right', '\u25b6', (box, frame) => box.left - frame.right],
];

/** @type {Record<string, string>} */
const NOUNS = {use: 'use', definition: 'definition'};

/** @param {Element[]} elements */
function describe(elements) {
  const mark = Object.keys(NOUNS).find(name => elements.every(element => element.classList.contains(name)));
  return `${elements.length} ${mark ? NOUNS[mark] + (elements.length > 1 ? 's' : '') : 'marked'}`;
}

/**
 * Returns the element that holds the signs, and the function that brings them up to date.
 * @param {Element} viewport @param {(element: Element) => void} bringIntoView
 */
export function signsFor(viewport, bringIntoView) {
  /** @type {Record<string, Element>} */
  const nearest = {};
  const signs = SIDES.map(([side]) => button({class: `sign ${side}`, hidden: ''}, '', () => bringIntoView(nearest[side])));
  const update = () => {
    const frame = viewport.getBoundingClientRect();
    let rest = Array.from(viewport.querySelectorAll(COUNTED), element => ({element, box: element.getBoundingClientRect()}));
    SIDES.forEach(([side, arrow, distance], i) => {
      const beyond = rest.filter(({box}) => distance(box, frame) > 0).sort((a, b) => distance(a.box, frame) - distance(b.box, frame)).map(({element}) => element);
      rest = rest.filter(({box}) => distance(box, frame) <= 0);
      nearest[side] = beyond[0];
      signs[i].hidden = !beyond.length;
      signs[i].textContent = `${arrow} ${describe(beyond)}`;
    });
  };
  viewport.addEventListener('scroll', update);
  return {element: html('div', {class: 'signs'}, signs), update};
}
