// Drawing a method's graph at the places that Graphviz chose. html/sketch.c sized the boxes for the text that is set here.
import {addressIn} from 'address.js';
import {splitAtCallee} from 'calls.js';
import {svg} from 'dom.js';
import {LabelPlacer} from 'labels.js';
import {EDGE_KINDS} from 'method.js';

/** @typedef {import('types.js').Line} Line */
/** @typedef {import('types.js').Value} Value */
/** @typedef {import('panes.js').Subject} Subject */

const COLUMN_WIDTH = 7.25;
const LINE_HEIGHT = 16;
const LABEL_LINE_HEIGHT = 14;
const LONGEST_LABEL = 34;
const MOST_PIS_IN_LABEL = 1;
const MOST_LABELLED_CATCHES = 8;

/** @param {string} text @param {number} columns */
const clipped = (text, columns) => text.length > columns ? `${text.slice(0, columns - 1)}\u2026` : text;

/** @param {string} text */
const tooltip = text => text && svg('title', {}, [text]);

/** @param {Line} line */
function pointsOf([, , steps]) {
  let [x, y] = [0, 0];
  return Array.from({length: steps.length / 2}, (_, i) => [x += steps[2 * i], y += steps[2 * i + 1]]);
}

/**
 * A spline stops where its arrowhead begins, and one that ends in a junction has none.
 * @param {Line} line
 */
function strokesOf(line) {
  const points = pointsOf(line);
  const end = points[points.length - 1];
  const before = points.filter(point => String(point) !== String(end)).pop() || end;
  const angle = Math.atan2(end[1] - before[1], end[0] - before[0]) * 180 / Math.PI;
  const d = `M${points[0]}C${points.slice(1).join(' ')}`;
  return [svg('path', {class: 'line', d}), svg('path', {class: 'grip', d}),
    line[1] >= 0 && svg('path', {class: 'head', d: 'M0,-4L10,0L0,4z', transform: `translate(${end}) rotate(${angle})`})];
}

class Painter {
  /** @param {Subject} subject @param {import('types.js').Layout} layout */
  constructor({method, marker, calls}, layout) {
    this.method = method;
    this.marker = marker;
    this.calls = calls;
    this.scene = svg('g');
    this.boxes = layout.boxes.map(([x, y, width, height]) => ({x: x - width / 2, y: y - height / 2, width, height}));
    this.placer = new LabelPlacer(this.boxes.filter((_, block) => method.showsBlock(block)));
    this.labelsCatches = method.ir.edges.filter(edge => edge[5].startsWith('catch')).length <= MOST_LABELLED_CATCHES;
    this.waysOut = new Map(method.ir.edges.flatMap(([from, , , , , label], edge) => label === 'throw' && method.hasExceptions ? [[from, edge]] : []));
    /** By junction: the piece of a trunk that leads on from it. A trunk is the line that many edges into one block share. */
    this.trunks = new Map(layout.lines.filter(([from]) => from < 0).map(line => [line[0], {piece: svg('g', {}, strokesOf(line)), next: line[1]}]));
  }

  /** @param {number} position @param {number} width @param {import('types.js').Child[]} content @param {string} full */
  stripe(position, width, content, full) {
    return svg('g', {transform: `translate(0 ${LINE_HEIGHT * (position + 1) + 4})`}, [
      tooltip(full), svg('rect', {class: 'stripe', x: 1, width: width - 2, height: LINE_HEIGHT}), svg('text', {x: 6, y: 12}, content)]);
  }

  /** @param {Value} value @param {number} position @param {number} width */
  valueLine(value, position, width) {
    const text = this.method.textOf(value);
    const [before, callee, after] = splitAtCallee(clipped(text, Math.floor((width - 10) / COLUMN_WIDTH)));
    const targets = this.calls.targetsAt.get(value[3]) || [];
    const name = callee && targets.length === 1 ? svg('a', {class: 'callee', href: addressIn(targets[0], ''), tabindex: -1}, [callee]) : callee;
    return this.marker.keyed(`value:${value[0]}`, this.stripe(position, width, [before, name, after], value[7] || text));
  }

  /**
   * The last line of a long block stands for all the values that do not fit.
   * @param {number} block
   */
  valueLines(block) {
    const {width, height} = this.boxes[block];
    const room = Math.round(height / LINE_HEIGHT - 1.6);
    const values = this.method.inBlock[block];
    const shown = values.length > room ? values.slice(0, room - 1) : values;
    const lines = shown.map((value, i) => this.valueLine(value, i, width));
    if (shown === values) return lines;
    const rest = this.stripe(shown.length, width, [`\u2026 ${values.length - shown.length} more`], '');
    values.slice(shown.length).forEach(([id]) => this.marker.keyed(`value:${id}`, rest));
    return [...lines, rest];
  }

  /** @param {number} block */
  drawBlock(block) {
    const {method, marker} = this;
    const {x, y, width, height} = this.boxes[block];
    const wayOut = this.waysOut.get(block);
    const spark = wayOut !== undefined && marker.keyed(`edge:${wayOut}`, svg('text',
      {class: `spark exception ${method.ir.edges[wayOut][4] ? '' : 'dead'}`, x: width - 14, y: 15}, ['\u21af', tooltip('may throw out of the method')]));
    this.scene.append(marker.keyed(`block:${block}`, svg('g', {class: method.ir.blocks[block][2] ? '' : 'dead', transform: `translate(${x} ${y})`}, [
      svg('rect', {class: 'box', width, height, rx: 6}), svg('text', {class: 'title', x: 6, y: 16}, [method.blockName(block)]), spark,
      ...this.valueLines(block)])));
  }

  /**
   * A piece of a trunk belongs to all the edges that run through it, and is dead only if they all are.
   * @param {number} edge @param {number} junction
   */
  drawTrunk(edge, junction) {
    const [, , kind, , isFeasible] = this.method.ir.edges[edge];
    for (let at = this.trunks.get(junction); at; at = this.trunks.get(at.next)) {
      if (!at.piece.parentNode) {
        at.piece.setAttribute('class', `trunk ${EDGE_KINDS[kind]} dead`);
        this.scene.append(at.piece);
      }
      if (isFeasible) at.piece.classList.remove('dead');
      this.marker.keyed(`edge:${edge}`, at.piece);
    }
  }

  /**
   * A label that finds no room is left to the edge's tooltip.
   * @param {Line} line @param {Value[]} pis
   */
  labelOf(line, pis) {
    const texts = [this.method.ir.edges[line[3]][5], ...pis.map(pi => pi[6])].map(text => clipped(text, LONGEST_LABEL));
    const width = Math.max(...texts.map(text => text.length)) * COLUMN_WIDTH;
    const place = this.placer.place(pointsOf(line), width, texts.length * LABEL_LINE_HEIGHT);
    return place && texts.map((text, i) => {
      const element = svg('text', {class: 'label', x: place.x, y: place.y + LABEL_LINE_HEIGHT * (i + 1) - 3}, [text]);
      return i ? this.marker.keyed(`value:${pis[i - 1][0]}`, element) : element;
    });
  }

  /** @param {Line} line */
  drawEdge(line) {
    const {method, marker} = this;
    const [, to, , edge] = line;
    const [, , kind, , isFeasible, label, full] = method.ir.edges[edge];
    const isException = EDGE_KINDS[kind] === 'exception';
    const pis = isException ? [] : method.onEdge[edge].slice(0, MOST_PIS_IN_LABEL);
    const texts = (label && (!isException || this.labelsCatches) && ((pis.length && this.labelOf(line, pis)) || this.labelOf(line, []))) || [];
    const element = svg('g', {class: `${EDGE_KINDS[kind]} ${isFeasible ? '' : 'dead'}`}, [
      tooltip([full || label, ...method.onEdge[edge].map(value => value[6])].join('\n')), ...strokesOf(line), ...texts]);
    this.scene.append(marker.keyed(`edge:${edge}`, element));
    method.onEdge[edge].slice(Math.max(0, texts.length - 1)).forEach(([id]) => marker.keyed(`value:${id}`, element));
    this.drawTrunk(edge, to);
  }
}

/** @param {Subject} subject @param {import('types.js').Layout} layout */
export function drawGraph(subject, layout) {
  const painter = new Painter(subject, layout);
  layout.lines.filter(([from, , , edge]) => from >= 0 && subject.method.showsEdge(edge)).forEach(line => painter.drawEdge(line));
  layout.boxes.forEach((_, block) => subject.method.showsBlock(block) && painter.drawBlock(block));
  return painter.scene;
}
