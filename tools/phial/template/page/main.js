// The script of `phial html` starts here. It shows the view that the address names, whenever the address changes.
import {addressOf, setting, settingsBut, watchAddress} from 'address.js';
import {byId, html, setChildren} from 'dom.js';
import {findingsView, methodsView, sliceView} from 'lists.js';
import {loadMethod} from 'method.js';
import {methodView} from 'method_view.js';
import {reportView} from 'report.js';
import {has, index, openStore} from 'store.js';
import {firstListed} from 'trail.js';

/** @typedef {import('types.js').View} View */

/** A view follows these settings without being drawn again. */
const FOLLOWED = ['select', 'at', 'sizes', 'max', 'step'];

/** @type {Record<string, {title: string, make: () => Promise<View>, exists: () => boolean}>} */
const LISTS = {
  findings: {title: 'Findings', make: findingsView, exists: () => has('findings')},
  slice: {title: 'Slice', make: sliceView, exists: () => has('slice')},
  report: {title: 'Reflection', make: reportView, exists: () => Boolean(index.levels)},
  methods: {title: 'Methods', make: methodsView, exists: () => true},
};

/** @type {View | undefined} */
let view;
let shownState = '';
let latestRequest = 0;

/**
 * How far each list was scrolled, so that Back finds the row again.
 * @type {Map<string, number>}
 */
const scrollPositions = new Map();

/** A page of one chosen method opens at that method. */
async function makeView() {
  const chosen = index.methods.filter(([, isExtra]) => !isExtra);
  const only = !setting('view') && index.firstView === 'methods' && chosen.length === 1 ? chosen[0][0] : '';
  const method = await loadMethod(setting('method', only));
  return method ? methodView(method) : (LISTS[setting('view', index.firstView)] || LISTS.methods).make();
}

/** @param {View} next @param {string} state */
function install(next, state) {
  const focused = document.activeElement ? document.activeElement.id : '';
  scrollPositions.set(shownState, byId('main').scrollTop);
  document.title = byId('heading').textContent = next.heading;
  setChildren(byId('controls'), next.controls);
  setChildren(byId('main'), next.content);
  setChildren(byId('footer'), next.footer || []);
  byId('main').scrollTop = scrollPositions.get(state) || (focused === 'more' && scrollPositions.get(shownState)) || 0;
  if (byId(focused)) byId(focused).focus({preventScroll: true});
  view = next;
  shownState = state;
}

/**
 * Making a view waits for data, so a later request may overtake it.
 * @param {boolean} isChoice
 */
async function show(isChoice) {
  const request = ++latestRequest;
  const state = `${settingsBut(FOLLOWED)} ${firstListed(Number(setting('step')))}`;
  if (!view || state !== shownState) {
    byId('main').setAttribute('aria-busy', 'true');
    const next = await makeView();
    if (request !== latestRequest) return;
    install(next, state);
  }
  if (view && view.update) view.update(isChoice);
  byId('main').setAttribute('aria-busy', 'false');
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || /** @type {Element} */ (event.target).matches('#search, select')) return;
  if (event.key === '/' && byId('search')) {
    event.preventDefault();
    byId('search').focus();
  } else if (view && view.onKey) {
    view.onKey(event);
  }
}

async function start() {
  document.documentElement.classList.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches);
  byId('theme').onclick = () => document.documentElement.classList.toggle('dark');
  await openStore();
  byId('errors').hidden = !index.hasErrors;
  setChildren(byId('views'), Object.entries(LISTS).map(([name, {title, exists}]) =>
    exists() && html('a', {id: `to-${name}`, href: addressOf({view: name})}, [title])));
  document.addEventListener('keydown', onKey);
  watchAddress(show);
  await show(false);
}

start();
