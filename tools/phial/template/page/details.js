// The foot of a method's view: the key to the colours, links to what the choice uses, feeds and calls, and the method's callers.
import {addressIn, change, link} from 'address.js';
import {splitAtCallee} from 'calls.js';
import {button, html, joined, span} from 'dom.js';
import {MARKS, valuesAt} from 'marks.js';
import {loaderOf, parametersOf, placeName, qualifiedName, shortName} from 'names.js';

/** @typedef {import('types.js').Child} Child */
/** @typedef {import('types.js').Value} Value */
/** @typedef {import('panes.js').Subject} Subject */

const MOST_LINKS = 100;

/** @type {<T>(heading: string, items: T[], linkOf: (item: T) => Child) => Child} */
const listOf = (heading, items, linkOf) => items.length > 0 && html('span', {class: 'group'}, [
  span('faint', `${heading} `), ...joined(items.slice(0, MOST_LINKS).map(linkOf), ', '), items.length > MOST_LINKS && ` and ${items.length - MOST_LINKS} more`]);

export const colourKey = () => html('div', {id: 'key'}, [
  ...Object.entries(MARKS).map(([mark, meaning]) => span(`swatch ${mark}`, meaning)), span('dead', 'never runs'), span('exception', '\u21af may throw')]);

/** @param {Subject} subject */
export const callersOf = ({calls}) => html('div', {id: 'callers'}, [
  listOf('Called from', calls.callers, caller => link(addressIn(caller.method, `bci:${caller.bci}`), placeName(caller), caller.method)) ||
  span('faint', 'No method on this page calls it.')]);

/** @param {Subject} subject @param {Value} value */
function targetsOf({method, calls}, [, , , bci, , , text]) {
  return splitAtCallee(text)[1] && (listOf('calls', calls.targetsAt.get(bci) || [], target => link(addressIn(target, ''), shortName(target) + parametersOf(target) + loaderOf(target), target)) ||
    span('group faint', `The callee is not on this page. With -m '${qualifiedName(method.name)}', a page has what this method calls.`));
}

/** @param {Subject} subject @param {string} key @returns {Child[]} */
export function detailsOf(subject, key) {
  const {method} = subject;
  const [value] = /^(value|bci):/.test(key) ? valuesAt(method, key) : [];
  if (!value) return [!key && span('faint', 'Click a line, an instruction, a block or an edge.')];
  /** @param {Value} other */
  const nameOf = other => method.textOf(other).split(' ')[0];
  /** @param {Value} other */
  const linkOf = other => button({class: 'plain', title: method.textOf(other)}, `${nameOf(other)} in ${method.blockName(other[1])}`, () => change({select: `value:${other[0]}`}));
  const operands = Array.from(new Set(value[4])).flatMap(id => method.valueById.has(id) ? [/** @type {Value} */ (method.valueById.get(id))] : []);
  return [html('b', {class: 'group code'}, [nameOf(value)]), targetsOf(subject, value), listOf('operands', operands, linkOf),
    listOf('used by', method.users.get(value[0]) || [], linkOf)];
}
