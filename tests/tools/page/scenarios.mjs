// Usage: node scenarios.mjs FOLDER
// Uses the pages that html_test.c wrote into the folder, as a person would. It prints only what fails.
import assert from 'node:assert/strict';
import {Browser} from './browser.mjs';

const folder = process.argv[2];
const browser = new Browser(`${folder}/profile`);

async function shows(tab, selector, text) {
  const actual = await tab.text(selector);
  assert.ok(actual.includes(text), `${selector} lacks "${text}" in: ${actual.slice(0, 400)}`);
}

const lacks = async (tab, selector, text) => assert.ok(!(await tab.text(selector)).includes(text), `${selector} has "${text}"`);

const open = page => browser.open(`${folder}/${page}.html`);

async function openMethod(page, name) {
  const tab = await open(page);
  await tab.click('#to-methods');
  await tab.click('.list a', name);
  return tab;
}

/** Where the entry block is on the screen, and how large. */
const camera = async tab => (await tab.boxes('#graph [data-key="block:0"] .box'))[0];

const assertSameCamera = (a, b) => ['x', 'y', 'width'].forEach(key => assert.ok(Math.abs(a[key] - b[key]) < 3, `${key}: ${a[key]} is not ${b[key]}`));

const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;

const scenarios = {
  async 'the report searches all that a row shows, and counts the matches'() {
    const tab = await open('shown');
    await shows(tab, '#count', '4 calls');
    await shows(tab, '.list', 'The name is the result of getenv(), which could not be worked out.Use a constant');
    await tab.press('/', ...'via Shown.find');
    await shows(tab, '.list', 'Shown.pick');
    await tab.press(...' TreeMap pick');
    await shows(tab, '#count', '1 of 4 calls');
    assert.equal(await tab.text('.summary .current td:nth-child(2), .summary .current td:nth-child(7)'), '0\n1');
    await tab.click('.summary button', 'strict');
    await shows(tab, '#count', '0 of 3 calls');
    await tab.back();
    await shows(tab, '#count', '1 of 4 calls');
  },

  async 'a resolved call has its chain, also without source'() {
    const tab = await open('bare');
    await tab.click('.list a', 'Shown.pick');
    assert.equal(await tab.count('#source'), 0);
    await shows(tab, '#explanation', 'java.util.TreeMap');
    await shows(tab, '#trail', '(the checkcast of line 33) != null');
    await shows(tab, '#bytecode .chosen', 'line 35');
    await shows(tab, '.step.current .code', (await tab.text('#ssa .row.chosen')).replace(/^\d+/, '').trim());
    await tab.click('#next');
    await shows(tab, '#heading', 'Shown.find(String)');
    await shows(tab, '#ssa .row.chosen', 'Class.forName');
    await tab.click('#step0');
    await shows(tab, '#heading', 'Shown.pick');
  },

  async 'a choice is marked in every pane'() {
    const tab = await openMethod('shown', 'Shown.load');
    await tab.click('#ssa .row', 'idiv');
    await shows(tab, '#source .chosen', '100 / kind');
    for (const pane of ['#bytecode', '#graph']) await shows(tab, `${pane} .chosen`, 'idiv');
    await shows(tab, '#ssa .definition', 'parameter');
    await shows(tab, '#ssa .use', 'phi');
    await shows(tab, '#key', 'uses it');
    await tab.click('#source .row', 'catch (');
    await shows(tab, '#ssa .chosen', '= catch');
    await shows(tab, '#bytecode .chosen', 'astore');
    assert.ok(await tab.count('#graph .exception.chosen, #graph .exception.near'));
    await tab.click('#source .row', 'kind = 7');
    await shows(tab, '#ssa .chosen', 'kind is 7');
    await shows(tab, '#bytecode .chosen', 'bipush 7');
    assert.equal(await tab.count('#graph .near > .box'), 1);
    await tab.click('#fit');
    await tab.click('#graph .exception .grip');
    await shows(tab, '#ssa .chosen', 'catch ArithmeticException');
    await shows(tab, '#bytecode .near', 'idiv');
    await tab.click('#graph .title', 'b3');
    await shows(tab, '#bytecode .near', 'bipush 100');
    assert.ok(await tab.count('#graph .dead'));
  },

  async 'the switches change what is shown'() {
    const tab = await openMethod('shown', 'Shown.guarded');
    const pieces = await tab.count('#graph .trunk.exception:not(.dead)');
    assert.ok(pieces >= 5 && await tab.count('#graph .trunk .head') === 1, 'the edges into a handler join a trunk');
    await tab.click('#ssa .row.edge', 'catch RuntimeException');
    assert.equal(await tab.count('#graph .trunk.chosen'), pieces);
    await tab.click('[id="switch exceptional edges"]');
    assert.equal(await tab.count('#graph .trunk'), 0);
    await tab.click('[id="switch types"]');
    await shows(tab, '#ssa .fact', 'Runnable');
    await tab.click('[id="switch full names"]');
    await shows(tab, '#ssa', 'java.lang.Runnable.run()V');
    await tab.click('[id="switch pis"]');
    await lacks(tab, '#ssa', '= pi');
    await tab.click('#theme');
    assert.equal(await tab.count('.dark'), 1);
    await tab.click('#to-methods');
    await tab.click('.list a', 'Shown.unpack');
    await tab.tabTo('[id="choose form"]');
    await tab.press('ArrowDown', 'ArrowDown');
    await shows(tab, '[data-pane=ssa] h2', 'after newvalue');
    await lacks(tab, '#ssa', 'invokespecial');
  },

  async 'calls can be followed both ways'() {
    const tab = await openMethod('shown', 'Shown.pick');
    await tab.click('#ssa a', 'Shown.find');
    await shows(tab, '#heading', 'Shown.find');
    await tab.click('#callers a', 'Shown.pick:35');
    await shows(tab, '#ssa .row.chosen', 'Shown.find');
    await tab.click('#graph a', 'Shown.find');
    await tab.click('#ssa .row', 'forName');
    await shows(tab, '#details', 'The callee is not on this page');
    await tab.click('#to-methods');
    await tab.click('.list a', 'Shown.guarded');
    await tab.click('#ssa .callee');
    await tab.click('#details a', 'Shown$Second.run');
    await shows(tab, '#callers', 'Shown.guarded');
  },

  async 'a large graph is legible, and its pane can grow'() {
    const tab = await openMethod('large', 'Large.m7');
    assert.ok((await tab.boxes('#graph .title'))[0].height >= 11);
    const labels = await tab.boxes('#graph .label');
    const all = [...labels, ...await tab.boxes('#graph .box')];
    assert.ok(labels.length > 200 && !labels.some((label, i) => all.slice(i + 1).some(other => overlap(label, other))));
    const width = async () => (await tab.boxes('#graph'))[0].width;
    const first = await width();
    await tab.drag('#divider1', -200, 0);
    assert.ok(await width() > first + 180);
    await tab.click('[id="enlarge graph"]');
    assert.equal(await width(), 1366);
    await tab.press('Escape');
    await tab.click('#ssa a', 'Large.m0');
    assert.ok(await width() > first + 180 && await width() < 1000);
  },

  async 'uses that are off the screen have a sign'() {
    const tab = await openMethod('large', 'Large.m0');
    await tab.click('#ssa .row', '= phi [b1: 1]');
    await shows(tab, '#details', 'used by return in');
    for (const pane of ['ssa', 'graph']) {
      await tab.click(`[data-pane=${pane}] .sign.below`, '1 use');
      assert.ok(overlap((await tab.boxes(`#${pane} .use`))[0], (await tab.boxes(`#${pane}`))[0]));
      assert.equal(await tab.count(`[data-pane=${pane}] .sign.above:not([hidden])`), 1);
    }
  },

  async 'pan and zoom are in the address and in the history'() {
    const tab = await openMethod('large', 'Large.m0');
    const start = await camera(tab);
    await tab.drag('#graph', 60, -150);
    await tab.address();
    const panned = await camera(tab);
    assertSameCamera(panned, {...start, x: start.x + 60, y: start.y - 150});
    assert.equal(await tab.count('main .chosen'), 0);
    await tab.wheel('#graph', 200);
    const address = await tab.address();
    const zoomed = await camera(tab);
    assert.ok(zoomed.width < panned.width);
    await tab.click('#ssa a', 'Large.m1');
    for (const earlier of [zoomed, panned, start]) {
      await tab.back();
      assertSameCamera(await camera(tab), earlier);
    }
    assertSameCamera(await camera(await browser.open(address)), zoomed);
  },

  async 'the keyboard alone does the same'() {
    const tab = await open('large');
    await tab.press('/', ...'m3');
    await tab.tabTo('.list a');
    await tab.press('Enter');
    await tab.tabTo('#ssa');
    while (!(await tab.text('#ssa .row.chosen')).includes('invokestatic')) await tab.press('ArrowDown');
    await tab.press('Enter');
    await shows(tab, '#heading', 'Large.m4');
    await tab.press('m');
    assert.equal((await tab.boxes('#ssa'))[0].width, 1366);
    await tab.press('m');
    await tab.tabTo('#graph');
    const before = await camera(tab);
    await tab.press('ArrowDown');
    assertSameCamera(await camera(tab), {...before, y: before.y - 80});
    await tab.press('0');
    assert.ok((await camera(tab)).width < before.width / 10);
    await tab.tabTo('#divider0');
    await tab.press('ArrowRight');
    assert.ok((await tab.address()).includes('sizes=27'));
  },

  async 'a finding is read step by step across methods'() {
    const tab = await open('taint');
    await shows(tab, '.list', 'untrusted input reaches Runtime.exec');
    await tab.click('.list a', 'Flow.execute:7');
    await shows(tab, '#ssa .row.chosen', 'Runtime.exec');
    await tab.click('#step0');
    const visited = new Set();
    for (let left = await tab.count('.step'); left; left--) {
      visited.add(await tab.text('#heading'));
      await shows(tab, '#source .chosen', await tab.text('.step.current .code'));
      await tab.press('n');
    }
    assert.deepEqual([...visited], ['Flow.main(String[])', 'Flow.quoted(String)', 'Flow.execute(String)']);
    const other = await open('dead');
    await other.click('.list a', 'Shown.load');
    await shows(other, '#explanation', 'never runs');
  },

  async 'a finding opens at the step of its own line'() {
    const tab = await open('leak');
    await tab.click('.list a', 'Leak.read:3');
    await shows(tab, '.step.current', 'is opened');
    await tab.press('n');
    await shows(tab, '.step.current', 'Leak.read:4');
  },

  async 'a lookup that fails finds no target'() {
    const tab = await open('absent');
    await tab.click('#to-report');
    await tab.click('.list a', 'Leak.find');
    await shows(tab, '#explanation', 'It throws java.lang.ClassNotFoundException.');
    await lacks(tab, '#explanation', 'target');
  },

  async 'the chain through a wrapper with two lookups has the one that runs'() {
    const tab = await open('absent');
    await tab.click('#to-report');
    await tab.click('.list tr:has(.resolved) a', 'Leak.second');
    await shows(tab, '#trail', 'Leak.either:8calls Class.forName');
  },

  async 'a slice is marked in its methods'() {
    const tab = await open('slice');
    await shows(tab, '#heading', 'What Flow.java:20 depends on');
    await tab.click('.list a', 'Flow.main:20');
    await shows(tab, '#ssa .path', 'aaload');
    await lacks(tab, '#ssa .path', 'unrelated');
    await tab.click('.step', 'Flow.quoted');
    await shows(tab, '#graph .chosen', 'concat');
  },

  async 'classes of one name in two loaders stay apart'() {
    for (const {row, own, other} of [{row: 2, own: 'TreeMap', other: 'TreeSet'}, {row: 3, own: 'TreeSet', other: 'TreeMap'}]) {
      const isInLoader = async tab => assert.equal(/^App\.\w+\(String(\[])?\) in .*shop \(2\)$/.test(await tab.text('#heading')), row === 3);
      const tab = await open('namesakes');
      await tab.click('#to-report');
      await tab.press('/', ...own);
      await tab.click('.list a', 'App.main:5');
      await shows(tab, '#ssa', own);
      await lacks(tab, 'main', other);
      await shows(tab, '[data-pane=bytecode] h2', 'two classes have this name');
      await tab.click('#next');
      await shows(tab, '#heading', 'App.find');
      await isInLoader(tab);
      assert.equal(await tab.count('#callers a'), 1);
      await tab.click('#callers a');
      await shows(tab, '#ssa', own);
      const findings = await open('namesakes_taint');
      await findings.click(`.list tr:nth-child(${row}) a`);
      await isInLoader(findings);
      await findings.click('#step0');
      await shows(findings, '#ssa', own);
    }
  },

  async 'markup stays text, and a huge method has its other panes'() {
    const tab = await openMethod('shown', '<img');
    await shows(tab, '#ssa', '</script><img src=x onerror=alert(1)><!--');
    assert.equal(await tab.count('img'), 0);
    await tab.click('#to-methods');
    await tab.click('.list a', 'Test.huge');
    await shows(tab, 'main', 'too large to lay out');
    assert.ok(await tab.count('#ssa .row') > 1000);
  },
};

async function main() {
  for (const [name, scenario] of Object.entries(scenarios)) {
    await scenario().catch(error => browser.errors.push(error.stack));
    if (browser.errors.length) process.exitCode = 1;
    browser.errors.splice(0).forEach(error => console.error(`${name}: ${error}`));
  }
  await browser.close();
}

main();
