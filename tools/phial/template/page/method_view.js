// The view of one method. It puts the panes, the trail and the details together, and keeps them in step with the address.
import {addressIn, change, changeByGesture, setting} from 'address.js';
import {callsOf} from 'calls.js';
import {Camera} from 'camera.js';
import {checkbox, chooser} from 'controls.js';
import {callersOf, colourKey, detailsOf} from 'details.js';
import {button, html, setChildren, span} from 'dom.js';
import {Frame, pane, toggleMaximum} from 'frame.js';
import {drawGraph} from 'graph.js';
import {Marker, valuesAt} from 'marks.js';
import {loadLayout} from 'method.js';
import {titleOf} from 'names.js';
import {bytecodeRows, currentRow, revealRow, scrollToRow, shownFacts, sourceRows, ssaRows} from 'panes.js';
import {signsFor} from 'signs.js';
import {index} from 'store.js';
import {loadTrail, showCurrentStep, takeStep, trailPanel} from 'trail.js';

/** @typedef {import('method.js').Method} Method */
/** @typedef {import('panes.js').Subject} Subject */

/**
 * A pane, and how it shows a new choice. `isChoice` is false if the reader came by a link or by Back.
 * @typedef {{element: HTMLElement, update: (isChoice: boolean) => void}} Pane
 */

/** @param {Element} element */
const keyOf = element => (element.getAttribute('data-key') || '').replace('name:', 'value:');

/** @param {Method} method */
function controlsOf(method) {
  // Values have other numbers with pis, so a choice of one does not last.
  /** @type {(name: string, label: string) => HTMLElement} */
  const toggle = (name, label) => checkbox(label, setting(name) !== 'off', isOn =>
    change({[name]: isOn ? '' : 'off', select: setting('select').replace(/^value:.*/, '')}));
  const facts = shownFacts();
  return [
    toggle('pis', 'pis'), toggle('exceptions', 'exceptional edges'),
    checkbox('full names', setting('names') === 'full', isOn => change({names: isOn ? 'full' : ''})),
    index.forms.length > 1 && chooser('form', index.forms, setting('form'), 'original'),
    span('faint', 'facts:'),
    ...Object.keys(method.ir.facts).map(pass => checkbox(pass, facts.includes(pass), isOn =>
      change({facts: [...facts.filter(other => other !== pass), isOn ? pass : ''].join(' ').trim() || 'none'}))),
  ];
}

/** @param {string} title @param {HTMLElement} rows @returns {Pane} */
function textPane(title, rows) {
  const signs = signsFor(rows, row => scrollToRow(rows, row));
  const element = pane(rows.id, title, rows);
  element.append(signs.element);
  return {element, update: () => {
    revealRow(rows);
    signs.update();
  }};
}

/** @param {Subject} subject @param {import('types.js').Layout | undefined} layout @returns {Pane} */
function graphPane(subject, layout) {
  if (!layout) {
    const {blocks, edges} = subject.method.ir;
    const note = `This graph, of ${blocks.length} blocks and ${edges.length} edges, is too large to lay out, or Graphviz was missing.`;
    return {element: pane('graph', 'Graph', html('p', {class: 'note'}, [note])), update: () => undefined};
  }
  /** @type {Camera} */
  const camera = new Camera(drawGraph(subject, layout), layout, () => signs.update());
  const signs = signsFor(camera.canvas, target => camera.centre(target));
  const element = pane('graph', 'Graph', camera.canvas, [
    button({id: 'zoom out', title: 'Zoom out (-, or the wheel)'}, '\u2212', () => camera.zoom(0.8)),
    button({id: 'zoom in', title: 'Zoom in (+, or the wheel)'}, '+', () => camera.zoom(1.25)),
    button({id: 'fit', title: 'Show the whole graph (0)'}, 'Fit', () => camera.showAll())]);
  element.append(signs.element);
  return {element, update: isChoice => {
    camera.follow();
    if (isChoice || !setting('at')) camera.reveal();
  }};
}

/** @param {Subject} subject @param {import('types.js').Layout | undefined} layout */
function panesOf(subject, layout) {
  const {form, code: {file, source, hasOtherVersion}} = subject.method;
  const whyNoSource = hasOtherVersion ? 'two classes have this name' : 'see --source-path';
  const formTitle = form ? ` after ${form}` : setting('form') ? `, which ${setting('form')} leaves as it is` : '';
  return [
    ...source ? [textPane(file, sourceRows(subject))] : [],
    textPane(source ? 'Bytecode' : `Bytecode (no source; ${whyNoSource})`, bytecodeRows(subject)),
    textPane(`SSA${formTitle}`, ssaRows(subject)),
    graphPane(subject, layout),
  ];
}

/** @param {Subject} subject */
function followCall({method, calls}) {
  const key = setting('select');
  const [target] = valuesAt(method, key).flatMap(value => calls.targetsAt.get(value[3]) || []);
  if (target) location.assign(addressIn(target, ''));
}

/** @param {Element} rows @param {boolean} isUp */
function moveChoice(rows, isUp) {
  const current = currentRow(rows);
  const next = !current ? rows.firstElementChild : isUp ? current.previousElementSibling : current.nextElementSibling;
  if (next) changeByGesture({select: keyOf(next)});
}

/** @param {Subject} subject @param {import('trail.js').Trail | undefined} trail @param {KeyboardEvent} event */
function onKey(subject, trail, event) {
  const target = /** @type {Element} */ (event.target);
  const section = target.closest('[data-pane]');
  const isInRows = target.matches('.rows');
  /** @type {Record<string, (() => void) | false | undefined>} */
  const actions = {
    Escape: () => change(setting('max') ? {max: ''} : {select: ''}),
    Enter: target.matches('.rows, svg') && (() => followCall(subject)),
    ArrowUp: isInRows && (() => moveChoice(target, true)),
    ArrowDown: isInRows && (() => moveChoice(target, false)),
    m: () => toggleMaximum(section ? section.getAttribute('data-pane') || '' : 'graph'),
    n: trail && (() => takeStep(trail, 1)),
    p: trail && (() => takeStep(trail, -1)),
  };
  const action = actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

/** @param {Method} method @returns {Promise<import('types.js').View>} */
export async function methodView(method) {
  const [layout, calls, trail] = await Promise.all([loadLayout(method), callsOf(method.name), loadTrail()]);
  const panel = trail && await trailPanel(trail);
  const subject = {method, calls, marker: new Marker(method)};
  const panes = panesOf(subject, layout);
  const frame = new Frame(panes.map(({element}) => element));
  const details = html('div', {id: 'details'});
  const pathLines = (trail ? trail.steps : []).flatMap(step => step.method === method.name && step.line ? [step.line] : []);
  frame.element.onclick = event => {
    const target = /** @type {Element} */ (event.target).closest('a, [data-key]');
    if (target && !target.matches('a')) change({select: keyOf(target)});
  };
  return {
    heading: titleOf(method.name),
    controls: controlsOf(method),
    content: [html('div', {class: 'method'}, [panel, frame.element])],
    footer: [details, colourKey(), callersOf(subject)],
    onKey: event => onKey(subject, trail, event),
    update: isChoice => {
      frame.follow();
      subject.marker.show(setting('select'), pathLines);
      setChildren(details, detailsOf(subject, setting('select')));
      if (trail && panel) showCurrentStep(trail, panel);
      panes.forEach(one => one.update(isChoice));
    },
  };
}
