// The script of `phial html`. The address after # is the whole state, so every view has a link. Text from the input only ever enters the
// document as text nodes.
'use strict';

/**
 * @typedef {{file: string, firstLine?: number, source?: string[], bytecode: [number, number, string][]}} Code
 * @typedef {[id: number, block: number, edge: number, bci: number, args: number[], names: string, text: string, normalText?: string]} Value
 * @typedef {[from: number, to: number, kind: number, isNormal: number, isFeasible: number, label: string]} Edge
 * @typedef {{values: Value[], blocks: [bci: number, isNormal: number, isFeasible: number][], edges: Edge[],
 *            facts: Record<string, Record<number, string>>, layout?: string}} Ir
 * @typedef {{method: string, bci: number, line?: number, api: string, status: string, values?: unknown[][], targets?: string[],
 *            reason?: string, via?: string[], explanation?: {when?: string[], through?: string[]}[]}} Call
 * @typedef {{title: string, isReport: boolean, firstView: string, shown: string[], forms: string[], levels: Record<string, Call[]>}} Index
 * @typedef {Node | string | null | undefined} Child
 */

const EDGE_KINDS = ['fall', 'taken', 'not-taken', 'case', 'default', 'exception'];
const STATUSES = ['resolved', 'partial', 'unresolved', 'unreachable'];
const MARKS = ['chosen', 'definition', 'use', 'near', 'chain'];
const ROWS_PER_PAGE = 300;
const MOST_LABELLED_CATCHES = 8;
const COLUMN_WIDTH = 7.25;
const LINE_HEIGHT = 16;
const POINTS_PER_INCH = 72;

// ---- The document and the address ----

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(key: string) => any} */
const data = key => byId(key) && JSON.parse(byId(key).textContent || '');

/** @type {<T extends Element>(node: T, attributes: Record<string, string | number>, children: Child[]) => T} */
const filled = (node, attributes, children) => {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, String(value)));
  children.forEach(child => child && node.append(child));
  return node;
};

/** @type {(tag: string, attributes?: Record<string, string | number>, children?: Child[]) => HTMLElement} */
const html = (tag, attributes = {}, children = []) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Record<string, string | number>, children?: Child[]) => SVGElement} */
const svg = (tag, attributes = {}, children = []) => filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @type {(name: string, otherwise?: string) => string} */
function setting(name, otherwise = '') {
  const value = new URLSearchParams(location.hash.slice(1)).get(name);
  return value === null ? otherwise : value;
}

/** @param {Record<string, string>} changes */
function change(changes) {
  const state = new URLSearchParams(location.hash.slice(1));
  Object.entries(changes).forEach(([name, value]) => state.set(name, value));
  history.replaceState(null, '', `#${state}`);
  show();
}

/** @type {(state: Record<string, string>, text: string) => HTMLElement} */
const link = (state, text) => html('a', {href: `#${new URLSearchParams(state)}`}, [text]);

/**
 * Without packages and descriptors.
 * @param {string} text
 */
const shortened = text => text.replace(/("(?:[^"\\]|\\.)*")|\([^() ]*\)[^ ,]+|\b(?:[a-z_][\w]*\.)+(?=[A-Z])/g, (all, quoted) => quoted || '');

/** @type {(label: string, isOn: boolean, onChange: (isOn: boolean) => void) => HTMLElement} */
function checkbox(label, isOn, onChange) {
  const box = /** @type {HTMLInputElement} */ (html('input', {type: 'checkbox', id: `switch ${label}`}));
  box.checked = isOn;
  box.onchange = () => onChange(box.checked);
  return html('label', {}, [box, ` ${label}`]);
}

/** @type {(name: string, values: string[], current: string, whenEmpty?: string) => HTMLElement} */
function chooser(name, values, current, whenEmpty = 'all') {
  const list = /** @type {HTMLSelectElement} */ (html('select', {id: `choose ${name}`}, values.map(value => html('option', {value}, [value || whenEmpty]))));
  list.value = current;
  list.onchange = () => change({[name]: list.value, select: '', rows: ''});
  return html('label', {}, [`${name} `, list]);
}

function searchBox() {
  const box = /** @type {HTMLInputElement} */ (byId('search') || html('input', {type: 'search', id: 'search', placeholder: 'Search (press /)', 'aria-label': 'Search'}));
  box.value = setting('search');
  box.oninput = () => change({search: box.value, rows: ''});
  return box;
}

/** @type {<T>(headings: string[], items: T[], textOf: (item: T) => string, cellsOf: (item: T) => Child[]) => HTMLElement[]} */
const searchedTable = (headings, items, textOf, cellsOf) => {
  const words = setting('search').toLowerCase().split(' ');
  const found = items.filter(item => words.every(word => textOf(item).toLowerCase().includes(word)));
  const count = Number(setting('rows')) || ROWS_PER_PAGE;
  const more = html('button', {id: 'more'}, ['Show more']);
  more.onclick = () => change({rows: String(count * 4)});
  const rows = found.slice(0, count).map(item => html('tr', {}, cellsOf(item).map(cell => html('td', {}, [cell]))));
  return [
    html('table', {class: 'list'}, [html('tr', {}, headings.map(heading => html('th', {}, [heading]))), ...rows]),
    html('p', {class: 'note'}, [`${rows.length} of ${found.length} `, found.length > count ? more : null]),
  ];
};

// ---- The lists ----

/** @type {Index} */
let index;

const currentLevel = () => setting('level', Object.keys(index.levels).pop());

const methodNames = () => Array.from(document.querySelectorAll('script[id^="code "]'), element => element.id.slice('code '.length));

/** @param {Call} call */
const outcomeOf = call => [(call.values || []).map(tuple => JSON.stringify(tuple).slice(1, -1)).join(' | '), call.reason].filter(Boolean).join('; ');

/** @param {string} level */
function summaryRow(level) {
  const calls = index.levels[level].filter(call => !call.via);
  const counts = STATUSES.map(status => calls.filter(call => call.status === status).length);
  const bar = html('div', {class: 'bar'}, STATUSES.map((status, i) =>
    status === 'unresolved' ? null : html('span', {class: status, style: `width: ${100 * counts[i] / calls.length || 0}%`})));
  const cells = [link({view: 'report', level}, level), ...[calls.length, ...counts, index.levels[level].length - calls.length].map(String), bar];
  return html('tr', {class: level === currentLevel() ? 'current' : ''}, cells.map(cell => html('td', {}, [cell])));
}

function showReport() {
  const level = currentLevel();
  const all = index.levels[level] || [];
  const apis = Array.from(new Set(all.map(call => shortened(call.api)))).sort();
  const calls = all.filter(call => [call.status, ''].includes(setting('status')) && [shortened(call.api), ''].includes(setting('api')));
  const headings = ['level', 'calls', ...STATUSES, 'through wrappers', ''].map(heading => html('th', {}, [heading]));
  return {
    heading: `Reflective calls in ${index.title}`,
    controls: [searchBox(), chooser('level', Object.keys(index.levels), level), chooser('status', ['', ...STATUSES], setting('status')),
      chooser('api', ['', ...apis], setting('api'))],
    content: [
      html('table', {class: 'summary'}, [html('tr', {}, headings), ...Object.keys(index.levels).map(summaryRow)]),
      ...searchedTable(['in', 'call', 'status', 'operands, or why they are not known'], calls,
        call => `${call.method} ${call.api} ${outcomeOf(call)} ${call.targets || ''}`,
        call => [
          link({method: call.method, level, call: String(all.indexOf(call)), select: `bci:${call.bci}`},
            `${call.method.replace(/\([^(]*$/, '')}${call.line ? `:${call.line}` : ''}`),
          shortened(call.api) + (call.via ? ` via ${shortened(call.via[0])}` : ''),
          html('span', {class: call.status}, [call.status]),
          outcomeOf(call),
        ]),
    ],
  };
}

function showMethods() {
  return {
    heading: `Methods of ${index.title}${index.isReport ? ' that make reflective calls; choose others with -m' : ''}`,
    controls: [searchBox()],
    content: searchedTable(['method'], methodNames(), name => name, name => [link({method: name}, name)]),
  };
}

// ---- One method ----

/** Everything that can be chosen has a key, such as value:7 or line:12, and the elements of all panes that show it carry that key. */
class MethodView {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.hasPis = setting('pis', 'on') === 'on';
    this.hasExceptions = setting('exceptions', 'on') === 'on';
    this.facts = setting('facts', index.shown.join(' ')).split(' ').filter(Boolean);
    const suffix = this.hasPis ? '+pi' : '';
    this.form = byId(`ir ${setting('form')}${suffix} ${name}`) ? setting('form') : '';
    /** @type {Code} */
    this.code = data(`code ${name}`);
    /** @type {Ir} */
    this.ir = data(`ir ${this.form}${suffix} ${name}`);
    /** @type {string | null} */
    this.layout = data((this.form || this.hasPis ? this.ir : data(`ir +pi ${name}`)).layout);
    this.lineAt = new Map(this.code.bytecode.map(([bci, line]) => [bci, line]));
    this.values = this.ir.values.filter(value => value[2] < 0 ? this.showsBlock(value[1]) : this.showsEdge(value[2]));
    this.inBlock = this.ir.blocks.map(() => /** @type {Value[]} */ ([]));
    this.onEdge = this.ir.edges.map(() => /** @type {Value[]} */ ([]));
    this.values.forEach(value => (value[2] < 0 ? this.inBlock[value[1]] : this.onEdge[value[2]]).push(value));
    /** @type {Map<string, Element[]>} */
    this.elements = new Map();
    this.graph = new GraphView(this);
  }

  /** @param {number} block */
  showsBlock(block) { return this.hasExceptions || Boolean(this.ir.blocks[block][1]); }

  /** @param {number} edge */
  showsEdge(edge) { return this.hasExceptions || Boolean(this.ir.edges[edge][3]); }

  /** @param {number} block */
  blockName(block) { return block === 0 ? 'entry' : block === this.ir.blocks.length - 1 ? 'exit' : `b${block}`; }

  /** @param {Value} value */
  textOf(value) { return (!this.hasExceptions && value[7]) || value[6]; }

  /** @template {Element} T @param {string} key @param {T} element */
  keyed(key, element) {
    element.setAttribute('data-key', key);
    const known = this.elements.get(key);
    if (known) known.push(element);
    else this.elements.set(key, [element]);
    return element;
  }

  /** @param {string} key @param {string} classes @param {Child[]} children */
  row(key, classes, children) { return this.keyed(key, html('div', {class: `row ${classes}`}, children)); }

  /** @param {string} area @param {string} title @param {Child[]} rows */
  pane(area, title, rows) {
    return html('section', {class: 'pane', style: `grid-area: ${area}`}, [html('h2', {}, [title]), html('div', {class: 'rows', id: area, tabindex: 0, 'aria-label': title}, rows)]);
  }

  sourcePane() {
    const {file, firstLine = 1, source} = this.code;
    if (!source) return this.pane('source', file, [html('p', {class: 'note'}, ['No source was found, or the class has no line numbers. See --source-path.'])]);
    const indent = source.reduce((least, line) => line.trim() ? Math.min(least, line.search(/\S/)) : least, Infinity);
    return this.pane('source', file, source.map((text, i) =>
      this.row(`line:${firstLine + i}`, '', [html('span', {class: 'number'}, [String(firstLine + i)]), text.slice(indent)])));
  }

  bytecodePane() {
    return this.pane('bytecode', 'Bytecode', this.code.bytecode.map(([bci, , text]) =>
      this.row(`bci:${bci}`, '', [html('span', {class: 'number'}, [String(bci)]), text])));
  }

  /** @param {Value} value */
  valueRow(value) {
    const [id, block, edge, , args, names] = value;
    const full = this.textOf(value);
    const parts = (setting('names') === 'full' ? full : shortened(full)).split(/("(?:[^"\\]|\\.)*"|(?<![^ ])v\d+(?![^ ,\]]))/).map(part =>
      /^v\d+$/.test(part) && [id, ...args].includes(Number(part.slice(1))) ? this.keyed(`name:${part.slice(1)}`, html('span', {class: 'name'}, [part])) : part);
    const facts = this.facts.map(pass => this.ir.facts[pass] && this.ir.facts[pass][id] ? html('span', {class: 'fact', title: pass}, [this.ir.facts[pass][id]]) : null);
    const isLive = edge < 0 ? this.ir.blocks[block][2] : this.ir.edges[edge][4];
    const row = this.row(`value:${id}`, `${edge < 0 ? 'value' : 'on-edge'} ${isLive ? '' : 'dead'}`, [...parts, names && html('span', {class: 'faint'}, [`  ${names}`]), ...facts]);
    row.title = full;
    return row;
  }

  ssaPane() {
    const byBlock = this.ir.blocks.map((block, b) => [
      this.row(`block:${b}`, `block ${block[2] ? '' : 'dead'}`, [`${this.blockName(b)}:`]), ...this.inBlock[b].map(value => this.valueRow(value))]);
    this.ir.edges.forEach(([from, to, kind, , isFeasible, label], e) => this.showsEdge(e) && byBlock[from].push(
      this.row(`edge:${e}`, `edge ${EDGE_KINDS[kind]} ${isFeasible ? '' : 'dead'}`, [`\u2192 ${this.blockName(to)}  ${shortened(label)}`]),
      ...this.onEdge[e].map(value => this.valueRow(value))));
    const unchanged = setting('form') && !this.form ? `, which ${setting('form')} leaves as it is` : '';
    return this.pane('ssa', `SSA${this.form ? ` after ${this.form}` : unchanged}`, byBlock.filter((rows, b) => this.showsBlock(b)).flat());
  }

  /** @param {string} key @param {string} mark */
  mark(key, mark) { (this.elements.get(key) || []).forEach(element => element.classList.add(mark)); }

  /** @param {number} bci @param {string} mark */
  markPlace(bci, mark) {
    this.mark(`bci:${bci}`, mark);
    this.mark(`line:${this.lineAt.get(bci)}`, mark);
  }

  /** @param {Value} value @param {string} mark */
  markValue([id, , , bci], mark) {
    this.mark(`value:${id}`, mark);
    this.markPlace(bci, mark);
  }

  /** @param {Value} value */
  markDataFlow([id, , edge, , args]) {
    this.mark(`name:${id}`, 'chosen');
    this.mark(`edge:${edge}`, 'near');
    this.values.filter(other => args.includes(other[0])).forEach(other => this.markValue(other, 'definition'));
    this.values.filter(other => other[4].includes(id)).forEach(other => this.markValue(other, 'use'));
  }

  /**
   * The bytecode of a block runs to where the next one begins.
   * @param {number} block @returns {(bci: number) => boolean}
   */
  spanOf(block) {
    const start = block === 0 ? Infinity : this.ir.blocks[block][0];
    const end = this.ir.blocks.reduce((least, [bci]) => bci > start ? Math.min(least, bci) : least, Infinity);
    return bci => start <= bci && bci < end;
  }

  /** @param {string} sort @param {number} number @returns {[(value: Value) => boolean, (bci: number) => boolean]} */
  extentOf(sort, number) {
    if (sort === 'line') return [value => this.lineAt.get(value[3]) === number, bci => this.lineAt.get(bci) === number];
    if (sort === 'bci') return [value => value[3] === number && value[2] < 0, bci => bci === number];
    if (sort === 'edge') return [value => value[2] === number, () => false];
    if (sort === 'block' && this.ir.blocks[number]) return [value => value[1] === number && value[2] < 0, this.spanOf(number)];
    return [value => value[0] === number, () => false];
  }

  /** @param {string} key @param {Call | undefined} call */
  highlight(key, call) {
    MARKS.forEach(mark => document.querySelectorAll(`main .${mark}`).forEach(element => element.classList.remove(mark)));
    (call ? chainOf(call, this.code.file) : []).forEach(line => {
      this.mark(`line:${line}`, 'chain');
      this.values.filter(value => this.lineAt.get(value[3]) === line).forEach(value => this.markValue(value, 'chain'));
    });
    if (!key) return;
    const sort = key.split(':')[0];
    const number = Number(key.split(':')[1]);
    const [hasValue, hasBci] = this.extentOf(sort, number);
    const values = this.values.filter(hasValue);
    const isOne = sort === 'value' || sort === 'bci';
    values.forEach(value => this.markValue(value, isOne ? 'chosen' : 'near'));
    values.forEach(value => isOne ? this.markDataFlow(value) : this.mark(`block:${value[1]}`, 'near'));
    this.code.bytecode.filter(([bci]) => hasBci(bci)).forEach(([bci]) => this.markPlace(bci, isOne ? 'chosen' : 'near'));
    if (sort === 'bci' && !values.length) this.ir.blocks.forEach((block, b) => this.spanOf(b)(number) && this.mark(`block:${b}`, 'near'));
    if (sort === 'edge' && this.ir.edges[number]) {
      const [from, to] = this.ir.edges[number];
      [from, to].forEach(block => this.mark(`block:${block}`, 'near'));
      this.inBlock[from].slice(-1).forEach(value => this.markValue(value, 'near'));
      this.markPlace(this.ir.blocks[to][0], 'near');
    }
    this.mark(key, 'chosen');
    document.querySelectorAll('.rows').forEach(reveal);
    this.graph.reveal();
  }

  controls() {
    /** @type {(name: string, label: string, isOn: boolean) => HTMLElement} */
    const toggle = (name, label, isOn) => checkbox(label, isOn, on => change({[name]: on ? 'on' : 'off', select: ''}));
    const others = (/** @type {string} */ pass) => this.facts.filter(other => other !== pass);
    return [
      toggle('pis', 'pis', this.hasPis), toggle('exceptions', 'exceptional edges', this.hasExceptions),
      checkbox('full names', setting('names') === 'full', on => change({names: on ? 'full' : ''})),
      index.forms.length > 1 ? chooser('form', index.forms, setting('form'), 'original') : null,
      html('span', {class: 'faint'}, ['facts:']),
      ...Object.keys(this.ir.facts).map(pass => checkbox(pass, this.facts.includes(pass), on => change({facts: [...others(pass), on ? pass : ''].join(' ').trim()}))),
    ];
  }
}

/**
 * The lines of one file through which a call's operands came, or where knowledge of them was lost.
 * @param {Call} call @param {string} file
 */
function chainOf(call, file) {
  const places = (call.explanation || []).flatMap(part => part.through || []).map(place => /^(.*):(\d+)$/.exec(place) || []);
  const lost = /^(?!.* in .*\().* at line (\d+)/.exec(call.reason || '') || [];
  return [...places.filter(place => file.endsWith(place[1])).map(place => Number(place[2])), Number(lost[1])];
}

/** @param {Element} pane */
function reveal(pane) {
  const row = /** @type {HTMLElement | null} */ (pane.querySelector('.row.chosen') || pane.querySelector('.row.near'));
  if (row && (row.offsetTop < pane.scrollTop || row.offsetTop + row.offsetHeight > pane.scrollTop + pane.clientHeight))
    pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
}

/**
 * Where an edge joins a trunk, the line that many edges into one block share.
 * @param {string} node
 */
const isJunction = node => node.startsWith('j');

/** Draws Graphviz's plain format, whose unit is the inch and whose y points up. */
class GraphView {
  /** @param {MethodView} view */
  constructor(view) {
    this.view = view;
    this.scene = svg('g');
    this.canvas = svg('svg', {id: 'graph', tabindex: 0, 'aria-label': 'Control-flow graph'}, [this.scene]);
    this.x = this.y = this.width = this.height = 0;
    this.scale = 1;
    this.handlerEdgeCount = view.ir.edges.filter(edge => edge[5].startsWith('catch')).length;
    /** @type {Map<number, number[]>} */
    this.centres = new Map();
    /**
     * By junction: the piece of a trunk that leads on from it, and where that ends.
     * @type {Map<string, {piece: SVGElement, next: string}>}
     */
    this.trunks = new Map();
  }

  /** @param {string[]} words @param {number} at */
  point(words, at) { return [Number(words[at]) * POINTS_PER_INCH, this.height - Number(words[at + 1]) * POINTS_PER_INCH]; }

  /** @param {string[]} words */
  drawBlock(words) {
    const {view} = this;
    const block = Number(words[1]);
    if (!view.showsBlock(block)) return;
    const [x, y] = this.point(words, 2);
    const [width, height] = [4, 5].map(i => Number(words[i]) * POINTS_PER_INCH);
    const room = Math.round(height / LINE_HEIGHT - 1.6);
    const values = view.inBlock[block];
    const shown = values.length > room ? values.slice(0, room - 1) : values;
    const columns = Math.floor((width - 10) / COLUMN_WIDTH);
    const lines = shown.map((value, i) => {
      const text = shortened(view.textOf(value));
      return view.keyed(`value:${value[0]}`, svg('g', {transform: `translate(0 ${LINE_HEIGHT * (i + 1) + 4})`}, [
        svg('rect', {class: 'stripe', x: 1, width: width - 2, height: LINE_HEIGHT}),
        svg('text', {x: 6, y: 12}, [text.length > columns ? `${text.slice(0, columns - 1)}\u2026` : text])]));
    });
    const rest = shown.length < values.length ? svg('text', {x: 6, y: LINE_HEIGHT * (room + 1)}, [`\u2026 ${values.length - shown.length} more`]) : null;
    const wayOut = view.ir.edges.findIndex(([from, , , , , label]) => from === block && label === 'throw');
    const spark = wayOut < 0 || !view.hasExceptions ? null : view.keyed(`edge:${wayOut}`, svg('text',
      {class: `label exception ${view.ir.edges[wayOut][4] ? '' : 'dead'}`, x: width - 16, y: 15}, ['\u21af', svg('title', {}, ['may throw out of the method'])]));
    this.centres.set(block, [x, y]);
    this.scene.append(view.keyed(`block:${block}`, svg('g', {class: view.ir.blocks[block][2] ? '' : 'dead', transform: `translate(${x - width / 2} ${y - height / 2})`}, [
      svg('rect', {class: 'box', width, height, rx: 6}), svg('text', {class: 'title', x: 6, y: 16}, [view.blockName(block)]), spark, ...lines, rest])));
  }

  /** @param {string[]} words */
  spline(words) { return Array.from({length: Number(words[3])}, (_, i) => this.point(words, 4 + 2 * i)); }

  /**
   * A spline stops where its arrowhead begins, and one that ends in a junction has none.
   * @param {string[]} words
   */
  line(words) {
    const points = this.spline(words);
    const [before, end] = points.slice(-2);
    const angle = Math.atan2(end[1] - before[1], end[0] - before[0]) * 180 / Math.PI;
    const d = `M${points[0]}C${points.slice(1).join(' ')}`;
    return [svg('path', {class: 'line', d}), svg('path', {class: 'grip', d}),
      isJunction(words[2]) ? null : svg('path', {class: 'head', d: 'M0,-4L10,0L0,4z', transform: `translate(${end}) rotate(${angle})`})];
  }

  /**
   * A piece of a trunk belongs to all the edges that run through it, and is dead only if they all are.
   * @param {number} edge @param {string} junction
   */
  drawTrunk(edge, junction) {
    const [, , kind, , isFeasible] = this.view.ir.edges[edge];
    for (let at = this.trunks.get(junction); at; at = this.trunks.get(at.next)) {
      if (!at.piece.parentNode) this.scene.append(filled(at.piece, {class: `trunk ${EDGE_KINDS[kind]} dead`}, []));
      if (isFeasible) at.piece.classList.remove('dead');
      this.view.keyed(`edge:${edge}`, at.piece);
    }
  }

  /** @param {string[]} words */
  drawEdge(words) {
    const {view} = this;
    const edge = Number(words[words.length - 1].slice(1));
    if (!view.showsEdge(edge)) return;
    const [, , kind, , isFeasible, label] = view.ir.edges[edge];
    const points = this.spline(words);
    const [x, y] = [0, 1].map(i => (points[1][i] + points[2][i]) / 2);
    const isCrowded = EDGE_KINDS[kind] === 'exception' && this.handlerEdgeCount > MOST_LABELLED_CATCHES;
    const side = x < points[0][0] - 1 ? -1 : 1;
    /** @type {(text: string, row: number) => SVGElement} */
    const caption = (text, row) => svg('text', {class: 'label', x: x + 6 * side, y: y + 12 * row, 'text-anchor': side < 0 ? 'end' : 'start'}, [shortened(text).slice(0, 34)]);
    const values = view.onEdge[edge].filter(value => !/= catch$/.test(value[6])).slice(0, 2).map((value, i) => view.keyed(`value:${value[0]}`, caption(value[6], i + 1)));
    this.scene.append(view.keyed(`edge:${edge}`, svg('g', {class: `${EDGE_KINDS[kind]} ${isFeasible ? '' : 'dead'}`}, [
      ...this.line(words), isCrowded ? svg('title', {}, [label]) : caption(label, 0), ...values])));
    this.drawTrunk(edge, words[2]);
  }

  pane() {
    const title = html('h2', {}, ['Graph: drag or use the arrows; zoom with the wheel, + and -; 0 fits']);
    const pane = html('section', {class: 'pane', style: 'grid-area: graph'}, [title]);
    if (!this.view.layout) {
      pane.append(html('p', {class: 'note'}, [`This graph, of ${this.view.ir.blocks.length} blocks and ${this.view.ir.edges.length} edges, is too large to lay out, or Graphviz was missing.`]));
      return pane;
    }
    const lines = this.view.layout.replace(/\\\n/g, '').split('\n').map(line => line.split(' '));
    [this.width, this.height] = [2, 3].map(i => Number(lines[0][i]) * POINTS_PER_INCH);
    const edges = lines.filter(words => words[0] === 'edge');
    edges.filter(words => isJunction(words[1])).forEach(words => this.trunks.set(words[1], {piece: svg('g', {}, this.line(words)), next: words[2]}));
    lines.filter(words => words[0] === 'node' && !isJunction(words[1])).forEach(words => this.drawBlock(words));
    edges.filter(words => !isJunction(words[1])).forEach(words => this.drawEdge(words));
    this.listen();
    pane.append(this.canvas);
    return pane;
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.scene.setAttribute('transform', `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  /** @param {number} factor */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    this.scale *= factor;
    this.pan((x - this.x) * (1 - factor), (y - this.y) * (1 - factor));
  }

  /**
   * A large graph starts at its entry, and no smaller than can be read.
   * @param {number} least
   */
  fit(least) {
    const {clientWidth, clientHeight} = this.canvas;
    this.scale = Math.max(least, Math.min(1.1, (clientWidth - 50) / this.width, (clientHeight - 24) / this.height));
    const centre = this.width * this.scale > clientWidth ? (this.centres.get(0) || [0])[0] : this.width / 2;
    this.pan(clientWidth / 2 - centre * this.scale - this.x, 12 - this.y);
  }

  reveal() {
    const target = this.scene.querySelector('.chosen') || this.scene.querySelector('.near');
    if (!target) return;
    const box = target.getBoundingClientRect();
    const frame = this.canvas.getBoundingClientRect();
    if (box.bottom < frame.top || box.top > frame.bottom || box.right < frame.left || box.left > frame.right)
      this.pan((frame.left + frame.right - box.left - box.right) / 2, (frame.top + frame.bottom - box.top - box.bottom) / 2);
  }

  listen() {
    const {canvas} = this;
    canvas.onpointermove = event => event.buttons && this.pan(event.movementX, event.movementY);
    canvas.addEventListener('wheel', event => {
      const frame = canvas.getBoundingClientRect();
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 500), event.clientX - frame.left, event.clientY - frame.top);
    }, {passive: false});
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.pan(60, 0), ArrowRight: () => this.pan(-60, 0), ArrowUp: () => this.pan(0, 60), ArrowDown: () => this.pan(0, -60),
      '+': () => this.zoom(1.25), '=': () => this.zoom(1.25), '-': () => this.zoom(0.8), 0: () => this.fit(0),
    };
    canvas.onkeydown = event => keys[event.key] && keys[event.key]();
  }
}

/** @param {Call} call */
function explanationOf(call) {
  const conditions = (call.explanation || []).map(part => (part.when || []).join(' and ')).filter(Boolean).join('; or ');
  return html('div', {id: 'explanation'}, [`${shortened(call.api)} is `, html('b', {class: call.status}, [call.status]), `: ${outcomeOf(call)}`,
    call.targets && call.targets.length ? ` \u2192 ${call.targets.join(', ')}` : null, conditions && ` (when ${conditions})`]);
}

// ---- Routing and input ----

/** @type {MethodView | null} */
let methodView = null;
let shownState = '';

/** @param {string} name @param {Call | undefined} call */
function showMethod(name, call) {
  const view = methodView = new MethodView(name);
  return {
    heading: name,
    controls: [...view.controls(), call && explanationOf(call)],
    content: [view.sourcePane(), view.bytecodePane(), view.ssaPane(), view.graph.pane()],
  };
}

function show() {
  const state = location.hash.replace(/&?select=[^&]*/, '');
  const only = !setting('view') && index.firstView !== 'report' && methodNames().length === 1 ? methodNames()[0] : '';
  const name = setting('method', only);
  const call = setting('call') ? (index.levels[currentLevel()] || [])[Number(setting('call'))] : undefined;
  if (state.replace('#', '') !== shownState || !byId('main').firstChild) {
    const focused = document.activeElement ? document.activeElement.id : '';
    shownState = state.replace('#', '');
    methodView = null;
    const page = byId(`code ${name}`) ? showMethod(name, call) : setting('view', index.firstView) === 'report' ? showReport() : showMethods();
    document.title = byId('heading').textContent = page.heading;
    byId('controls').replaceChildren();
    filled(byId('controls'), {}, page.controls);
    byId('main').replaceChildren(...page.content);
    byId('main').className = methodView ? 'panes' : '';
    if (focused && byId(focused)) byId(focused).focus();
    if (methodView) /** @type {MethodView} */ (methodView).graph.fit(0.6);
  }
  if (methodView) methodView.highlight(setting('select'), call);
}

/** @param {Element | null} element */
function choose(element) {
  if (element) change({select: (element.getAttribute('data-key') || '').replace('name:', 'value:')});
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const pane = /** @type {Element} */ (event.target);
  if (event.key === '/' && pane.id !== 'search' && byId('search')) {
    event.preventDefault();
    byId('search').focus();
  } else if (event.key === 'Escape' && methodView) {
    change({select: ''});
  } else if (pane.classList.contains('rows') && ['ArrowUp', 'ArrowDown'].includes(event.key)) {
    const current = pane.querySelector('.row.chosen') || pane.querySelector('.row.near');
    event.preventDefault();
    choose(!current ? pane.querySelector('.row') : event.key === 'ArrowUp' ? current.previousElementSibling : current.nextElementSibling);
  }
}

document.addEventListener('DOMContentLoaded', () => {
  index = data('index');
  document.documentElement.classList.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches);
  byId('theme').onclick = () => document.documentElement.classList.toggle('dark');
  byId('main').onclick = event => choose(/** @type {Element} */ (event.target).closest('[data-key]'));
  document.body.onkeydown = onKey;
  window.onhashchange = show;
  show();
});
