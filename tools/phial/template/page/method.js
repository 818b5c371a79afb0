// One method in the form that the address asks for, with the indexes that the panes need. It makes no element.
import {setting} from 'address.js';
import {addTo} from 'dom.js';
import {has, load} from 'store.js';

/** @typedef {import('types.js').Value} Value */

export const EDGE_KINDS = ['fall', 'taken', 'not-taken', 'case', 'default', 'exception'];

export class Method {
  /** @param {string} name @param {string} form @param {import('types.js').Code} code @param {import('types.js').Ir} ir */
  constructor(name, form, code, ir) {
    this.name = name;
    this.form = form;
    this.code = code;
    this.ir = ir;
    this.hasExceptions = setting('exceptions') !== 'off';
    this.lineAt = new Map(code.bytecode.map(([bci, line]) => [bci, line]));
    this.values = ir.values.filter(([, block, edge]) => edge < 0 ? this.showsBlock(block) : this.showsEdge(edge));
    this.valueById = new Map(this.values.map(value => [value[0], value]));
    this.inBlock = ir.blocks.map(() => /** @type {Value[]} */ ([]));
    this.onEdge = ir.edges.map(() => /** @type {Value[]} */ ([]));
    /** @type {Map<number, Value[]>} */
    this.users = new Map();
    /** @type {Map<number, Value[]>} */
    this.onLine = new Map();
    for (const value of this.values) {
      const [, block, edge, bci, args] = value;
      (edge < 0 ? this.inBlock[block] : this.onEdge[edge]).push(value);
      new Set(args).forEach(arg => addTo(this.users, arg, value));
      addTo(this.onLine, this.lineAt.get(bci) || 0, value);
    }
    this.blockAt = this.findBlocks();
  }

  /** By bytecode index. A block's code runs to where the next one begins. */
  findBlocks() {
    const starts = new Map(this.ir.blocks.map(([bci], block) => /** @type {[number, number]} */ ([bci, block])).slice(1, -1).reverse());
    let block = 0;
    return new Map(this.code.bytecode.map(([bci]) => [bci, block = starts.get(bci) || block]));
  }

  /** @param {number} block */
  showsBlock(block) { return this.hasExceptions || Boolean(this.ir.blocks[block][1]); }

  /** @param {number} edge */
  showsEdge(edge) { return this.hasExceptions || Boolean(this.ir.edges[edge][3]); }

  /** @param {number} block */
  blockName(block) { return block === 0 ? 'entry' : block === this.ir.blocks.length - 1 ? 'exit' : `b${block}`; }

  /** @param {Value} value */
  textOf([, , , , , , text, , withoutExceptions]) { return (!this.hasExceptions && withoutExceptions) || text; }
}

/** @type {WeakSet<object>} */
const restored = new WeakSet();

/**
 * The first numbers of a row are stored as differences from the row above. This adds them up, and returns whether that was still to do.
 * @param {any[][]} rows @param {number} columns
 */
function addUp(rows, columns) {
  if (restored.has(rows)) return false;
  for (let i = 1; i < rows.length; i++)
    for (let column = 0; column < columns; column++) rows[i][column] += rows[i - 1][column];
  restored.add(rows);
  return true;
}

/**
 * An operand is stored as its difference from the value that uses it.
 * @param {import('types.js').Code} code @param {import('types.js').Ir} ir
 */
function restoreNumbers(code, ir) {
  addUp(code.bytecode, 2);
  addUp(ir.blocks, 1);
  addUp(ir.edges, 1);
  if (addUp(ir.values, 4)) ir.values.forEach(value => value[4] = value[4].map(arg => arg + value[0]));
}

/** @type {WeakMap<object, Method>} */
const built = new WeakMap();

const formSuffix = () => setting('pis') === 'off' ? '' : '+pi';

/**
 * A form that leaves the method as it is has no entry, so the original stands in.
 * @param {string} name
 */
export async function loadMethod(name) {
  const form = has(`ir ${setting('form')}${formSuffix()} ${name}`) ? setting('form') : '';
  const [code, ir] = await Promise.all([load(`code ${name}`), load(`ir ${form}${formSuffix()} ${name}`)]);
  if (!code || !ir) return undefined;
  restoreNumbers(code, ir);
  const known = built.get(ir);
  if (!known || known.hasExceptions !== (setting('exceptions') !== 'off')) built.set(ir, new Method(name, form, code, ir));
  return built.get(ir);
}

/**
 * Pis change no graph, so the original form without them has the layout of that with them.
 * @param {Method} method @returns {Promise<import('types.js').Layout | undefined>}
 */
export async function loadLayout({name, form, ir}) {
  return load(((form ? ir : await load(`ir +pi ${name}`)) || {}).layout);
}

/**
 * What stands at a step: its line of source, or else its instructions as the SSA pane has them, or else its bytecode.
 * @param {import('types.js').Step} step
 */
export async function codeAt({method: name, line = 0, bci}) {
  /** @type {import('types.js').Code} */
  const {firstLine = 0, source = []} = await load(`code ${name}`) || {};
  if (source[line - firstLine]) return source[line - firstLine].trim();
  const method = await loadMethod(name);
  if (!method || (!line && bci === undefined)) return '';
  const values = (method.onLine.get(line) || []).filter(value => (bci === undefined || value[3] === bci) && !/^v\d+ = pi /.test(value[6]));
  const texts = values.length ? values.map(value => value[6]) : method.code.bytecode.filter(row => line && row[1] === line).map(row => row[2]);
  return texts.join('\n');
}
