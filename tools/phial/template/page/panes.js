// The three panes of text: source, bytecode and SSA.
import {addressIn, setting} from 'address.js';
import {splitAtCallee} from 'calls.js';
import {addTo, html, span} from 'dom.js';
import {EDGE_KINDS} from 'method.js';
import {index} from 'store.js';

/** @typedef {import('types.js').Child} Child */
/** @typedef {{method: import('method.js').Method, marker: import('marks.js').Marker, calls: import('calls.js').MethodCalls}} Subject */

export const shownFacts = () => setting('facts', index.shown.join(' ')).split(' ').filter(Boolean);

/** @param {string} text @param {string} full */
const spelled = (text, full) => (setting('names') === 'full' && full) || text;

/** @param {string | number | undefined} number */
const gutter = number => span('number', String(number || ''));

/** @type {(subject: Subject, key: string, classes: string, children: Child[]) => HTMLElement} */
const row = ({marker}, key, classes, children) => marker.keyed(key, html('div', {class: `row ${classes}`}, children));

/** @param {string} id @param {HTMLElement[]} children */
const rows = (id, children) => html('div', {class: 'rows', id, tabindex: 0, 'aria-label': id}, children);

/**
 * The name of a callee is a link if the page has one target for the call. If it has several, choosing the row lists them.
 * @param {Subject} subject @param {number} bci @param {string} text @param {(text: string) => Child[]} decorate
 */
function withCallee({calls}, bci, text, decorate) {
  const targets = calls.targetsAt.get(bci) || [];
  const [before, callee, after] = splitAtCallee(text);
  if (!callee || !targets.length) return decorate(text);
  const name = targets.length === 1 ? html('a', {class: 'callee', href: addressIn(targets[0], ''), tabindex: -1}, [callee]) : span('callee', callee);
  return [...decorate(before), name, ...decorate(after)];
}

/** @param {Subject} subject */
export function sourceRows(subject) {
  const {firstLine = 1, source = []} = subject.method.code;
  const indent = source.reduce((least, line) => line.trim() ? Math.min(least, line.search(/\S/)) : least, Infinity);
  return rows('source', source.map((text, i) => row(subject, `line:${firstLine + i}`, '', [gutter(firstLine + i), text.slice(indent)])));
}

/**
 * Without source, a row of its own marks where each line begins.
 * @param {Subject} subject
 */
export function bytecodeRows(subject) {
  const {source, bytecode} = subject.method.code;
  return rows('bytecode', bytecode.flatMap(([bci, line, text, full], i) => [
    ...(!source && line && (!i || bytecode[i - 1][1] !== line) ? [row(subject, `line:${line}`, 'line-start', [`line ${line}`])] : []),
    row(subject, `bci:${bci}`, '', [gutter(String(bci)), ...withCallee(subject, bci, spelled(text, full), part => [part])])]));
}

/** @param {Subject} subject @param {import('types.js').Value} value @param {string[]} passes */
function valueRow(subject, value, passes) {
  const {method, marker} = subject;
  const [id, block, edge, bci, args, names, , full] = value;
  /** @param {string} text */
  const withNames = text => text.split(/("(?:[^"\\]|\\.)*"|(?<![^ ])v\d+(?![^ ,\]]))/).map(part =>
    /^v\d+$/.test(part) && [id, ...args].includes(Number(part.slice(1))) ? marker.keyed(`name:${part.slice(1)}`, span('name', part)) : part);
  const facts = passes.map(pass => (method.ir.facts[pass] || [])[id - 1] && html('span', {class: 'fact', title: pass}, [method.ir.facts[pass][id - 1]]));
  const isLive = edge < 0 ? method.ir.blocks[block][2] : method.ir.edges[edge][4];
  const element = row(subject, `value:${id}`, `${edge < 0 ? 'value' : 'on-edge'} ${isLive ? '' : 'dead'}`, [
    gutter(edge < 0 ? method.lineAt.get(bci) : ''), ...withCallee(subject, bci, spelled(method.textOf(value), full), withNames),
    names && span('faint', `  ${names}`), ...facts]);
  element.title = full;
  return element;
}

/**
 * The rows for the stores that make no instruction, by the value that they precede in their block, or else by the block.
 * @param {Subject} subject
 */
function storeRows(subject) {
  const {code, ir, lineAt, valueById} = subject.method;
  const previous = new Map(code.bytecode.slice(1).map(([bci], i) => [bci, code.bytecode[i][0]]));
  /** @type {Map<string, HTMLElement[]>} */
  const placed = new Map();
  for (const [block, before, nextBci, text] of ir.stores) {
    const bci = previous.get(nextBci) || 0;
    const next = valueById.get(before);
    const element = row(subject, `bci:${bci}`, 'value faint', [gutter(lineAt.get(bci)), `; ${text}`]);
    element.title = 'In SSA, this assignment needs no instruction';
    addTo(placed, next && next[1] === block && next[2] < 0 ? `value:${before}` : `block:${block}`, element);
  }
  return placed;
}

/** @param {Subject} subject */
export function ssaRows(subject) {
  const {method} = subject;
  const passes = shownFacts();
  const stores = storeRows(subject);
  const byBlock = method.ir.blocks.map(([, , isFeasible], b) => [
    row(subject, `block:${b}`, `block ${isFeasible ? '' : 'dead'}`, [gutter(''), `${method.blockName(b)}:`]),
    ...method.inBlock[b].flatMap(value => [...stores.get(`value:${value[0]}`) || [], valueRow(subject, value, passes)]),
    ...stores.get(`block:${b}`) || []]);
  method.ir.edges.forEach(([from, to, kind, , isFeasible, label, full], e) => method.showsEdge(e) && byBlock[from].push(
    row(subject, `edge:${e}`, `edge ${EDGE_KINDS[kind]} ${isFeasible ? '' : 'dead'}`, [gutter(''), `\u2192 ${method.blockName(to)}  ${spelled(label, full)}`]),
    ...method.onEdge[e].map(value => valueRow(subject, value, passes))));
  return rows('ssa', byBlock.filter((_, b) => method.showsBlock(b)).flat());
}

/** @param {Element} pane @param {Element} target */
export function scrollToRow(pane, target) {
  pane.scrollTop = /** @type {HTMLElement} */ (target).offsetTop - pane.clientHeight / 3;
}

/**
 * The row of a pane that best stands for the choice.
 * @param {Element} pane
 */
export const currentRow = pane => Array.from(pane.querySelectorAll('.row.chosen')).find(one => one.getAttribute('data-key') === setting('select')) ||
  pane.querySelector('.row.chosen') || pane.querySelector('.row.near') || pane.querySelector('.row.path');

/** @param {Element} pane */
export function revealRow(pane) {
  const target = /** @type {HTMLElement | null} */ (currentRow(pane));
  if (target && (target.offsetTop < pane.scrollTop || target.offsetTop + target.offsetHeight > pane.scrollTop + pane.clientHeight)) scrollToRow(pane, target);
}
