// The lists of methods, of findings, and of the lines of a slice.
import {addressOf, link} from 'address.js';
import {filterBy, matchCount, passesFilter, searchBox, searchTest, table} from 'controls.js';
import {span} from 'dom.js';
import {codeAt} from 'method.js';
import {counted, placeName, qualifiedName, titleOf} from 'names.js';
import {has, index, load} from 'store.js';
import {keyOfStep} from 'trail.js';

/** @typedef {import('types.js').View} View */
/** @typedef {import('types.js').Step} Step */

/** @returns {Promise<View>} */
export async function methodsView() {
  const matches = searchTest();
  const hasOthers = index.methods.some(([, isExtra]) => !isExtra);
  const rows = index.methods.map(([method, isExtra]) => ({method, label: titleOf(method), isExtra}))
    .filter(row => matches(`${row.label} ${row.method}`)).sort((a, b) => Number(a.isExtra) - Number(b.isExtra));
  return {
    heading: `Methods on this page of ${index.title}; -m chooses others`,
    controls: [searchBox(), matchCount(rows.length, index.methods.length, 'method')],
    content: table({method: 'auto', '': '16em'}, rows, ({method, label, isExtra}) =>
      [link(addressOf({method}), label, method), hasOthers && isExtra && span('faint', 'a call or a path leads here')]),
  };
}

/**
 * A link to a step, if the page has its method.
 * @param {Step} step @param {import('types.js').State} state
 */
function linkTo(step, state) {
  const text = placeName(step, qualifiedName);
  return has(`code ${step.method}`) ? link(addressOf({method: step.method, select: keyOfStep(step), ...state}), text) : text;
}

/**
 * A path need not end at its finding. That of a leak goes on from where the resource is opened.
 * @param {Step} place @param {Step[]} steps
 */
function stepAt(place, steps) {
  const number = steps.map(step => step.method === place.method && step.line === place.line).lastIndexOf(true);
  return number < 0 ? '' : String(number);
}

/** @returns {Promise<View>} */
export async function findingsView() {
  /** @type {import('types.js').Finding[]} */
  const all = await load('findings') || [];
  const matches = searchTest();
  const rows = all.map((finding, number) => ({...finding, number})).filter(({rule, place, steps}) => passesFilter('rule', rule) &&
    matches([rule, counted(steps.length, 'step'), ...[place, ...steps].map(step => `${placeName(step, qualifiedName)} ${step.message}`)].join(' ')));
  return {
    heading: `Findings in ${index.title}`,
    controls: [searchBox(), filterBy('rule', all.map(finding => finding.rule)), matchCount(rows.length, all.length, 'finding')],
    content: table({at: '36%', rule: '10em', finding: 'auto', 'its path begins at': '23%'}, rows, ({rule, place, steps, number}) => [
      linkTo(place, {finding: String(number), step: stepAt(place, steps)}), rule, place.message,
      steps.length > 1 && `${placeName(steps[0])}, ${counted(steps.length, 'step')}`]),
  };
}

/** @returns {Promise<View>} */
export async function sliceView() {
  /** @type {import('types.js').Slice} */
  const {title, steps} = await load('slice') || {title: 'There is no slice', steps: []};
  const matches = searchTest();
  const all = await Promise.all(steps.map(async (step, number) => ({step, number, code: await codeAt(step)})));
  const rows = all.filter(({step, code}) => matches(`${placeName(step, qualifiedName)} ${code}`));
  return {
    heading: title,
    controls: [searchBox(), matchCount(rows.length, all.length, 'line')],
    content: table({line: '36%', code: 'auto'}, rows, ({step, number, code}) => [linkTo(step, {step: String(number)}), span('code', code)]),
  };
}
