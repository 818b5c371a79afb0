// The switches and the searchable table that the views share. Each control has an id, by which it keeps the focus when a view is redrawn.
import {change, changeByGesture, setting} from 'address.js';
import {button, byId, html} from 'dom.js';
import {counted} from 'names.js';

/** @typedef {import('types.js').Child} Child */

const ROWS_PER_PAGE = 300;

/** @type {(label: string, isOn: boolean, onChange: (isOn: boolean) => void) => HTMLElement} */
export function checkbox(label, isOn, onChange) {
  const box = /** @type {HTMLInputElement} */ (html('input', {type: 'checkbox', id: `switch ${label}`}));
  box.checked = isOn;
  box.onchange = () => onChange(box.checked);
  return html('label', {}, [box, ` ${label}`]);
}

/** @type {(name: string, values: string[], current: string, whenEmpty?: string) => HTMLElement} */
export function chooser(name, values, current, whenEmpty = 'all') {
  const list = /** @type {HTMLSelectElement} */ (html('select', {id: `choose ${name}`}, values.map(value => html('option', {value}, [value || whenEmpty]))));
  list.value = current;
  list.onchange = () => change({[name]: list.value, select: '', at: '', rows: ''});
  return html('label', {}, [`${name} `, list]);
}

/**
 * A chooser of one of the values, or of all.
 * @param {string} name @param {string[]} values
 */
export const filterBy = (name, values) => chooser(name, ['', ...Array.from(new Set(values)).sort()], setting(name));

/** @param {string} name @param {string} value */
export const passesFilter = (name, value) => !setting(name) || setting(name) === value;

export function searchBox() {
  const box = /** @type {HTMLInputElement} */ (byId('search') || html('input', {type: 'search', id: 'search', placeholder: 'Search (press /)', 'aria-label': 'Search'}));
  if (box.value !== setting('search')) box.value = setting('search');
  box.oninput = () => changeByGesture({search: box.value, rows: ''});
  return box;
}

/**
 * A test of whether a text has all the words in the search box.
 * @returns {(text: string) => boolean}
 */
export function searchTest() {
  const words = setting('search').toLowerCase().split(' ');
  return text => {
    const lower = text.toLowerCase();
    return words.every(word => lower.includes(word));
  };
}

/** @param {number} found @param {number} total @param {string} noun */
export const matchCount = (found, total, noun) =>
  html('output', {id: 'count'}, [found === total ? counted(total, noun) : `${found.toLocaleString('en')} of ${counted(total, noun)}`]);

/**
 * `columns` has the width of each, by its heading.
 * @type {<T>(columns: Record<string, string>, items: T[], cellsOf: (item: T) => Child[]) => Child[]}
 */
export const table = (columns, items, cellsOf) => {
  const count = Number(setting('rows')) || ROWS_PER_PAGE;
  const headings = Object.entries(columns).map(([heading, width]) => html('th', {style: `width: ${width}`}, [heading]));
  const rows = items.slice(0, count).map(item => html('tr', {}, cellsOf(item).map(cell => html('td', {}, [cell]))));
  return [
    html('table', {class: 'list'}, [html('tr', {}, headings), ...rows]),
    !items.length && html('p', {class: 'note'}, ['There is nothing to list.']),
    items.length > count && html('p', {class: 'note'}, [`These are the first ${count}. `, button({id: 'more'}, 'Show more', () => change({rows: String(count * 4)}))]),
  ];
};
