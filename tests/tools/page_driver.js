// Appended to a page of tests/fixtures/html and of a class full of markup. It uses the page as a person would, and logs the outcome.
'use strict';

/** @param {string} selector */
const all = selector => Array.from(document.querySelectorAll(selector));

/** @param {string} selector */
const textOf = selector => all(selector).map(element => element.textContent).join('\n');

/** @param {unknown} holds @param {string} claim */
function expect(holds, claim) {
  if (!holds) throw new Error(`expected: ${claim}`);
}

/** @param {string} selector @param {string} text */
async function click(selector, text = '') {
  const target = all(selector).find(element => (element.textContent || '').includes(text));
  expect(target, `${selector} with ${text}`);
  /** @type {Element} */ (target).dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true}));
  await new Promise(resolve => setTimeout(resolve, 20));
}

/** @param {string} id @param {string} value */
function enter(id, value) {
  const field = /** @type {HTMLInputElement} */ (document.getElementById(id));
  field.value = value;
  ['input', 'change'].forEach(type => field.dispatchEvent(new Event(type)));
}

/** @param {string} selector @param {string} key */
const press = (selector, key) => all(selector)[0].dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));

async function useReport() {
  expect(textOf('.summary').includes('strict'), 'the report opens first');
  enter('search', 'getenv');
  expect(all('.list a').length === 1, 'searching narrows the list');
  enter('search', '');
  enter('choose status', 'resolved');
  await click('.list a', 'Shown.load');
  expect(textOf('#explanation').includes('java.util.List'), 'a call opens its method');
  expect(textOf('#bytecode .chosen').includes('forName'), 'with the call chosen');
}

async function useLinks() {
  await click('#ssa .row', 'idiv');
  expect(textOf('#source .chosen').includes('100 / kind') && textOf('#bytecode .chosen').includes('idiv'), 'a value leads to its source');
  expect(textOf('#graph .chosen').includes('idiv'), 'and to the graph');
  expect(textOf('#ssa .definition').includes('parameter') && textOf('#ssa .use').includes('phi'), 'and to its definitions and uses');
  expect(location.hash.includes('select=value'), 'and has a link');
  press('#ssa', 'ArrowDown');
  expect(!textOf('#ssa .row.chosen').includes('idiv'), 'the arrows move the choice');
  await click('#source .row', 'kind > 3');
  expect(textOf('#ssa .near').includes('forName'), 'a line leads to its instructions');
  await click('#graph .exception .grip');
  expect(textOf('#ssa .chosen').includes('catch ArithmeticException') && textOf('#bytecode .near').includes('idiv'), 'an edge leads to its thrower');
  await click('#graph .title', 'b3');
  expect(textOf('#bytecode .near').includes('bipush 100'), 'a block leads to its bytecode');
  expect(all('#graph .dead').length, 'a dead edge is dimmed');
}

async function useSwitches() {
  const place = () => all('#graph > g')[0].getAttribute('transform');
  const before = place();
  press('#graph', '+');
  expect(place() !== before, 'the graph zooms');
  await click('[id="switch types"]');
  expect(textOf('#ssa .fact').includes('java.lang.Class'), 'facts show');
  await click('[id="switch exceptional edges"]');
  expect(!textOf('#ssa').includes('catch'), 'exceptional edges go');
  await click('#theme');
  expect(all('.dark').length, 'the theme changes');
  await click('#to-methods');
  await click('.list a', 'Shown.unpack');
  enter('choose form', 'newvalue');
  expect(!textOf('#ssa').includes('invokespecial'), 'a derived form shows');
}

async function useTrunk() {
  await click('#to-methods');
  await click('.list a', 'Shown.guarded');
  const pieces = all('#graph .trunk.exception:not(.dead)').length;
  expect(pieces >= 5 && all('#graph .trunk .head').length === 1, 'the edges into a handler join a trunk, which has one arrowhead');
  await click('#ssa .row.edge', 'catch RuntimeException');
  expect(all('#graph .trunk.chosen').length === pieces, 'the first edge is marked all the way');
  await click('[id="switch exceptional edges"]');
  expect(!all('#graph .trunk').length, 'a trunk goes with its edges');
}

async function useMarkup() {
  await click('#to-methods');
  await click('.list a', '<img');
  expect(textOf('#ssa').includes('</' + 'script><img src=x onerror=alert(1)><' + '!--') && !all('img').length, 'markup stays text');
  expect(textOf('#ssa').includes('= pi'), 'pis show');
  await click('[id="switch pis"]');
  expect(!textOf('#ssa').includes('= pi'), 'and go');
  await click('#to-methods');
  await click('.list a', 'Test.huge');
  expect(textOf('main').includes('too large to lay out') && all('#ssa .row').length > 1000, 'a huge method has its other panes');
}

window.addEventListener('load', async () => {
  await useReport();
  await useLinks();
  await useSwitches();
  await useTrunk();
  await useMarkup();
  console.log('all is as expected');
});
