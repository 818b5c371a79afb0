// What a choice marks. Everything that can be chosen has a key, such as value:7, bci:30, line:12, block:3 or edge:5, and each element that
// shows it, in any pane, carries that key.
import {addTo} from 'dom.js';
import {EDGE_KINDS} from 'method.js';

/** @typedef {import('method.js').Method} Method */
/** @typedef {import('types.js').Value} Value */

/** The meaning of each mark. Of several, a thing gets the first. */
export const MARKS = {chosen: 'chosen', definition: 'defines an operand', use: 'uses it', near: 'belongs with it', path: 'on the path'};

/** @typedef {keyof MARKS} Mark */

/** @param {Method} method @param {string} key */
export function valuesAt(method, key) {
  const [sort, number] = [key.split(':')[0], Number(key.split(':')[1])];
  if (sort === 'line') return (number && method.onLine.get(number)) || [];
  if (sort === 'bci') return method.values.filter(([, , edge, bci]) => bci === number && (edge < 0 || EDGE_KINDS[method.ir.edges[edge][2]] === 'exception'));
  if (sort === 'edge') return method.onEdge[number] || [];
  if (sort === 'block') return method.inBlock[number] || [];
  return method.values.filter(([id]) => sort === 'value' && id === number);
}

export class Marker {
  /** @param {Method} method */
  constructor(method) {
    this.method = method;
    /** @type {Map<string, Element[]>} */
    this.elements = new Map();
    /** @type {Map<Element, Mark>} */
    this.marked = new Map();
  }

  /**
   * A click on an element chooses its first key.
   * @template {Element} T @param {string} key @param {T} element
   */
  keyed(key, element) {
    if (!element.hasAttribute('data-key')) element.setAttribute('data-key', key);
    addTo(this.elements, key, element);
    return element;
  }

  /** @param {string} key @param {Mark} mark */
  mark(key, mark) {
    const order = Object.keys(MARKS);
    for (const element of this.elements.get(key) || []) {
      const known = this.marked.get(element);
      if (!known || order.indexOf(mark) < order.indexOf(known)) this.marked.set(element, mark);
    }
  }

  /** @param {number} bci @param {Mark} mark */
  markCode(bci, mark) {
    this.mark(`bci:${bci}`, mark);
    this.mark(`line:${this.method.lineAt.get(bci)}`, mark);
  }

  /** @param {Value} value @param {Mark} mark */
  markValue([id, , , bci], mark) {
    this.mark(`value:${id}`, mark);
    this.markCode(bci, mark);
  }

  /**
   * A phi or a parameter has no code, so the start of its block stands in.
   * @param {Value} value
   */
  markDataFlow(value) {
    const [id, block, edge, bci, args] = value;
    const {method} = this;
    this.markValue(value, 'chosen');
    this.mark(`name:${id}`, 'chosen');
    if (edge >= 0) this.markEdge(edge, 'near');
    if (bci < 0) this.markCode(method.ir.blocks[block][0], 'near');
    args.map(arg => method.valueById.get(arg)).forEach(operand => operand && this.markValue(operand, 'definition'));
    (method.users.get(id) || []).forEach(user => this.markValue(user, 'use'));
  }

  /** @param {number} edge @param {Mark} mark */
  markEdge(edge, mark) {
    this.mark(`edge:${edge}`, mark);
    this.mark(`block:${this.method.ir.edges[edge][1]}`, 'near');
  }

  /** @param {number} edge */
  markEndsOf(edge) {
    const {ir, inBlock} = this.method;
    const [from, to] = ir.edges[edge];
    this.markEdge(edge, 'chosen');
    this.mark(`block:${from}`, 'near');
    inBlock[from].slice(-1).forEach(value => this.markValue(value, 'near'));
    this.markCode(ir.blocks[to][0], 'near');
  }

  /**
   * Code that makes no instruction, such as the load of a constant, still lies in a block.
   * @param {(bci: number, line: number) => boolean} isPart @param {Mark} mark @param {boolean} withBlocks
   */
  markCodeWhere(isPart, mark, withBlocks) {
    for (const [bci] of this.method.code.bytecode.filter(row => isPart(row[0], row[1]))) {
      this.markCode(bci, mark);
      if (withBlocks) this.mark(`block:${this.method.blockAt.get(bci)}`, mark === 'path' ? mark : 'near');
    }
  }

  /** @param {string} key */
  markChoice(key) {
    const {method} = this;
    const [sort, number] = [key.split(':')[0], Number(key.split(':')[1])];
    const values = valuesAt(method, key);
    this.mark(key, 'chosen');
    if (sort === 'value' || sort === 'bci') values.forEach(value => this.markDataFlow(value));
    else values.forEach(value => this.markValue(value, sort === 'line' ? 'chosen' : 'near'));
    if (sort === 'line') values.forEach(([, , edge]) => edge >= 0 && this.mark(`edge:${edge}`, 'near'));
    if (sort === 'line') this.markCodeWhere((bci, line) => line === number, 'chosen', values.every(([, , edge]) => edge >= 0));
    if (sort === 'bci') this.markCodeWhere(bci => bci === number, 'chosen', !values.length);
    if (sort === 'block') this.markCodeWhere(bci => method.blockAt.get(bci) === number, 'near', false);
    if (sort === 'edge' && method.ir.edges[number]) this.markEndsOf(number);
  }

  /** @param {string} choice @param {number[]} pathLines */
  show(choice, pathLines) {
    this.marked.forEach((mark, element) => element.classList.remove(mark));
    this.marked.clear();
    const lines = new Set(pathLines);
    lines.forEach(line => valuesAt(this.method, `line:${line}`).forEach(value => this.markValue(value, 'path')));
    this.markCodeWhere((bci, line) => lines.has(line), 'path', false);
    this.markCodeWhere((bci, line) => lines.has(line) && !this.method.onLine.has(line), 'path', true);
    if (choice) this.markChoice(choice);
    this.marked.forEach((mark, element) => element.classList.add(mark));
  }
}
