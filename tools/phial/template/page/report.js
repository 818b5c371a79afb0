// The reflection report: how many calls each level resolves, and the calls of one level. The filters apply to both.
import {addressOf, change, link, setting} from 'address.js';
import {chooser, filterBy, matchCount, passesFilter, searchBox, searchTest, table} from 'controls.js';
import {button, html, span} from 'dom.js';
import {packageOf, parametersOf, placeName, shortName, withLoader} from 'names.js';
import {explain} from 'reasons.js';
import {index, load} from 'store.js';

/** @typedef {import('types.js').ReflectiveCall} ReflectiveCall */
/** @typedef {{call: ReflectiveCall, number: number, api: string, cells: string[], text: string}} Row */

const STATUSES = ['resolved', 'partial', 'unresolved', 'unreachable'];

export const currentLevel = () => setting('level', (index.levels || []).slice(-1)[0]);

/** @param {string} level @returns {Promise<ReflectiveCall[]>} */
export async function callsAt(level) {
  /** @type {ReflectiveCall[]} */
  const records = await load(`level ${level}`) || [];
  return records.map(call => call.loader ? {...call, method: withLoader(call.method, call.loader)} : call);
}

/** @param {ReflectiveCall} call */
export const apiOf = call => shortName(call.api) + parametersOf(call.api);

/** @param {ReflectiveCall} call */
export const valuesOf = call => (call.values || []).map(tuple => tuple.map(item => JSON.stringify(item)).join(', ')).join(' | ');

/**
 * A row's text is all that it shows, and the full names behind that.
 * @param {ReflectiveCall} call @param {number} number @returns {Row}
 */
function rowOf(call, number) {
  const {sentence, advice} = call.loss ? explain(call.loss) : {sentence: '', advice: ''};
  const via = call.via ? ` via ${call.via.map(shortName).join(' > ')}` : '';
  const lostIn = call.loss && call.loss.method !== call.method ? ` See ${placeName(call.loss)}.` : '';
  const cells = [placeName(call), apiOf(call) + via, call.status, valuesOf(call), sentence + lostIn, advice];
  return {call, number, api: shortName(call.api), cells, text: [...cells, call.method, call.api, call.via, call.targets].join(' ')};
}

/** @type {Map<string, Row[]>} */
const rowsByLevel = new Map();

/** @param {string} level */
async function rowsAt(level) {
  if (!rowsByLevel.has(level)) rowsByLevel.set(level, (await callsAt(level)).map(rowOf));
  return rowsByLevel.get(level) || [];
}

/** @param {Row[]} rows */
function filtered(rows) {
  const matches = searchTest();
  return rows.filter(row => passesFilter('status', row.call.status) && passesFilter('api', row.api) && matches(row.text));
}

/** @param {string} level */
async function summaryRow(level) {
  const rows = filtered(await rowsAt(level));
  const direct = rows.filter(row => !row.call.via);
  const counts = STATUSES.map(status => direct.filter(row => row.call.status === status).length);
  const bar = html('div', {class: 'bar'}, STATUSES.map((status, i) =>
    status !== 'unresolved' && html('span', {class: status, style: `width: ${100 * counts[i] / direct.length || 0}%`})));
  const name = button({class: 'plain', id: `level ${level}`}, level, () => change({level, rows: ''}));
  const cells = [name, ...[direct.length, ...counts, rows.length - direct.length].map(count => count.toLocaleString('en')), bar];
  return html('tr', {class: level === currentLevel() ? 'current' : ''}, cells.map(cell => html('td', {}, [cell])));
}

/** @param {Row} row */
const cellsOf = ({call, number, cells: [place, api, status, values, reason, advice]}) => [
  html('div', {}, [link(addressOf({method: call.method, select: `bci:${call.bci}`, level: currentLevel(), call: String(number)}), place, call.method),
    html('div', {class: 'faint'}, [packageOf(call.method)])]),
  api,
  span(status, status),
  html('div', {}, [html('div', {class: 'code'}, [values]), html('div', {}, [reason]), html('div', {class: 'faint'}, [advice])]),
];

/** @returns {Promise<import('types.js').View>} */
export async function reportView() {
  const levels = index.levels || [];
  const all = await rowsAt(currentLevel());
  const summary = await Promise.all(levels.map(summaryRow));
  const rows = filtered(all);
  const headings = ['level', 'direct calls', ...STATUSES, 'calls via wrappers', ''].map(heading => html('th', {}, [heading]));
  return {
    heading: `Reflective calls in ${index.title}`,
    controls: [searchBox(), chooser('level', levels, currentLevel()), chooser('status', ['', ...STATUSES], setting('status')),
      filterBy('api', all.map(row => row.api)), matchCount(rows.length, all.length, 'call')],
    content: [
      html('table', {class: 'summary'}, [html('tr', {}, headings), ...summary]),
      ...table({in: '25%', call: '29%', status: '8em', 'operands, or why they are not known and what to do': 'auto'}, rows, cellsOf),
    ],
  };
}
