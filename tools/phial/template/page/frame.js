// How the panes share the window. Dividers resize them, and one can fill it. The address has both, as sizes= and max=.
import {change, noteGesture, setting} from 'address.js';
import {button, html} from 'dom.js';

/** In percent: where the two upright dividers and the level one stand. */
const SIZES_WITH_SOURCE = [31, 63, 60];
const SIZES_WITHOUT_SOURCE = [24, 58, 0];
const LEAST_SIZE = 8;
const KEY_STEP = 3;

/** @param {string} name */
export const toggleMaximum = name => change({max: setting('max') === name ? '' : name});

/** @param {string} name @param {string} title @param {Element} body @param {HTMLElement[]} tools */
export const pane = (name, title, body, tools = []) => html('section', {class: 'pane', 'data-pane': name}, [
  html('h2', {}, [html('span', {title}, [title]), ...tools,
    button({id: `enlarge ${name}`, title: 'Fill the window with this pane, or go back (m)'}, 'Enlarge', () => toggleMaximum(name))]),
  body]);

export class Frame {
  /** @param {HTMLElement[]} panes */
  constructor(panes) {
    this.panes = panes;
    const hasSource = panes.some(one => one.dataset.pane === 'source');
    this.defaults = hasSource ? SIZES_WITH_SOURCE : SIZES_WITHOUT_SOURCE;
    this.element = html('div', {id: 'panes', class: hasSource ? '' : 'without-source'}, [...panes, this.divider(0), this.divider(1), hasSource && this.divider(2)]);
  }

  sizes() {
    const given = setting('sizes').split(',').map(Number);
    return this.defaults.map((size, i) => given[i] || size);
  }

  /** @param {number} which @param {number} wanted */
  resize(which, wanted) {
    const sizes = this.sizes();
    const [low, high] = [which === 1 ? sizes[0] : 0, which === 0 ? sizes[1] : 100];
    sizes[which] = Math.round(Math.min(high - LEAST_SIZE, Math.max(low + LEAST_SIZE, wanted)));
    noteGesture({sizes: sizes.join(',')});
    this.follow();
  }

  /** @param {number} which */
  divider(which) {
    const isLevel = which === 2;
    const element = html('div', {class: 'divider', id: `divider${which}`, role: 'separator', tabindex: 0, 'aria-label': 'Resize the panes',
      'aria-orientation': isLevel ? 'horizontal' : 'vertical'});
    element.onpointerdown = event => element.setPointerCapture(event.pointerId);
    element.onpointermove = event => {
      const {x, y, width, height} = this.element.getBoundingClientRect();
      if (element.hasPointerCapture(event.pointerId)) this.resize(which, 100 * (isLevel ? (event.clientY - y) / height : (event.clientX - x) / width));
    };
    /** @type {Record<string, number>} */
    const steps = {ArrowLeft: -KEY_STEP, ArrowUp: -KEY_STEP, ArrowRight: KEY_STEP, ArrowDown: KEY_STEP};
    element.onkeydown = event => {
      if (steps[event.key] && !event.altKey) this.resize(which, this.sizes()[which] + steps[event.key]);
    };
    return element;
  }

  /** Shows what the address says. */
  follow() {
    this.sizes().forEach((size, i) => this.element.style.setProperty(`--divider${i}`, `${size}%`));
    const largest = this.panes.find(one => one.dataset.pane === setting('max'));
    this.element.classList.toggle('has-largest', Boolean(largest));
    for (const one of this.panes) {
      one.classList.toggle('largest', one === largest);
      /** @type {Element} */ (one.querySelector('h2 > :last-child')).textContent = one === largest ? 'Restore' : 'Enlarge';
    }
  }
}
