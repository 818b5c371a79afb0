// The list of steps beside a method: a finding's path, the lines of a slice, or the way from a constant to a reflective call.
import {addressIn, setting} from 'address.js';
import {button, html, span} from 'dom.js';
import {codeAt} from 'method.js';
import {counted, parametersOf, placeName, shortName} from 'names.js';
import {explain} from 'reasons.js';
import {apiOf, callsAt, currentLevel, valuesOf} from 'report.js';
import {has, load} from 'store.js';

/** @typedef {import('types.js').Step} Step */
/** @typedef {import('types.js').ReflectiveCall} ReflectiveCall */
/** @typedef {{summary: import('types.js').Child[], steps: Step[]}} Trail */

/** A longer trail lists only the steps around the current one. */
const MOST_STEPS_LISTED = 200;
const MOST_TARGETS_UNFOLDED = 3;

/** @param {Step} step */
export const keyOfStep = ({line, bci}) => bci !== undefined ? `bci:${bci}` : line ? `line:${line}` : '';

/** @param {string} heading @param {Step[]} steps */
const under = (heading, steps) => steps.map((step, i) => i ? step : {...step, heading});

/**
 * The call itself, and for a call to a wrapper, each method down to the reflective call. A record names only the methods, so if a wrapper has
 * several calls that fit, each is a step.
 * @param {ReflectiveCall} call @param {ReflectiveCall[]} all @returns {Step[]}
 */
function stepsOfCall(call, all) {
  const route = [call.method, ...call.via || []];
  return route.flatMap((method, i) => {
    const via = String(route.slice(i + 1));
    const fitting = i ? all.filter(other => other.method === method && other.api === call.api && String(other.via || '') === via) : [call];
    const places = Array.from(new Map(fitting.map(({line, bci}) => [bci, {line, bci}])).values());
    const message = `calls ${route[i + 1] ? shortName(route[i + 1]) : apiOf(call)}${places.length > 1 ? `, at one of ${places.length} places` : ''}`;
    return places.length ? places.map(place => ({method, ...place, message})) : [{method, message}];
  });
}

/** @param {string[]} targets */
const targetsOf = targets => html('details', targets.length > MOST_TARGETS_UNFOLDED ? {} : {open: ''}, [
  html('summary', {}, [`It finds ${counted(targets.length, 'target')}`]),
  ...targets.map(target => html('div', {title: target}, [/\(.*\)/.test(target) ? shortName(target) + parametersOf(target) : target]))]);

/**
 * Among a record's targets are the exceptions of lookups that fail, and missing classes that may have more.
 * @param {string[]} all
 */
function outcomesOf(all) {
  const found = all.filter(target => !/^(throws|unknown):/.test(target));
  /** @param {string} prefix */
  const named = prefix => all.filter(target => target.startsWith(prefix)).map(target => target.slice(prefix.length)).join(' or ');
  return [found.length > 0 && targetsOf(found),
    named('throws:') && `It ${all.every(target => target.startsWith('throws:')) ? 'throws' : 'may throw'} ${named('throws:')}.`,
    named('unknown:') && `What it finds also depends on ${named('unknown:')}, which is missing.`];
}

/** @param {ReflectiveCall} call @param {ReflectiveCall[]} all @returns {Trail} */
function trailOfCall(call, all) {
  const {loss, ways = [], wayCount = 0, targets = []} = call;
  const {sentence, advice} = loss ? explain(loss) : {sentence: '', advice: ''};
  const lossSteps = !loss ? [] : loss.cause === 'parameter' ? [{...loss, message: 'comes in as a parameter'}] : loss.line ? [loss] : [];
  const waySteps = ways.flatMap(({operands, through, moreSteps, when}) => [
    ...under(`${operands} comes through${moreSteps ? ` these lines and ${moreSteps} more` : ''}`, through),
    ...under('It does so when', when.map(step => ({...step, message: (step.message || '').replace(/ \(line \d+\)$/, '')})))]);
  return {
    summary: [html('b', {}, [`${shortName(call.api)} is `, span(call.status, call.status)]), span('code', valuesOf(call)),
      ...outcomesOf(targets), sentence, advice && span('faint', advice),
      wayCount > ways.length && span('faint', `Below are ${ways.length} of the ${wayCount} ways to these operands; reflect --explain lists all.`)],
    steps: [...under('The value is not known from here on', lossSteps), ...waySteps, ...under('The call', stepsOfCall(call, all))],
  };
}

/** @returns {Promise<Trail | undefined>} */
export async function loadTrail() {
  if (has('slice')) {
    const {title, steps} = await load('slice');
    return {summary: [html('b', {}, [title]), counted(steps.length, 'line')], steps};
  }
  if (setting('finding')) {
    const finding = (await load('findings') || [])[Number(setting('finding'))];
    return finding && {summary: [html('b', {}, [finding.rule]), finding.place.message], steps: finding.steps};
  }
  const all = setting('call') ? await callsAt(currentLevel()) : [];
  const call = all[Number(setting('call'))];
  return call && trailOfCall(call, all);
}

/**
 * Without a step in the address, it is the last one at the choice, or -1.
 * @param {Trail} trail
 */
const currentStep = ({steps}) => setting('step') ? Number(setting('step')) :
  steps.map(step => step.method === setting('method') && keyOfStep(step) === setting('select')).lastIndexOf(true);

/** @param {Trail} trail @param {number} number */
const addressOfStep = ({steps}, number) => addressIn(steps[number].method, keyOfStep(steps[number]), {step: String(number)});

/**
 * Goes on to the next or the previous step whose method the page has.
 * @param {Trail} trail @param {number} direction
 */
export function takeStep(trail, direction) {
  for (let number = currentStep(trail) + direction; trail.steps[number]; number += direction)
    if (has(`code ${trail.steps[number].method}`)) return location.assign(addressOfStep(trail, number));
}

/** @param {Trail} trail @param {number} number */
async function stepItem(trail, number) {
  const step = trail.steps[number];
  const content = [span('place', `${number + 1}.\u00a0${placeName(step)}`), step.message && html('span', {}, [step.message]), span('code', await codeAt(step))];
  const item = html('a', {class: 'step', id: `step${number}`, title: step.method}, content);
  if (has(`code ${step.method}`)) item.setAttribute('href', addressOfStep(trail, number));
  return [step.heading && html('h3', {}, [step.heading]), item];
}

/**
 * The first of the steps that are listed.
 * @param {number} current
 */
export const firstListed = current => Math.max(0, current - current % MOST_STEPS_LISTED);

/** @param {Trail} trail */
export async function trailPanel(trail) {
  const first = firstListed(Number(setting('step')));
  const listed = trail.steps.slice(first, first + MOST_STEPS_LISTED);
  const items = await Promise.all(listed.map((_, i) => stepItem(trail, first + i)));
  return html('aside', {id: 'trail'}, [
    html('h2', {}, [html('span', {}, [listed.length < trail.steps.length ? `Steps ${first + 1} to ${first + listed.length}` : 'Steps']),
      button({id: 'previous', title: 'The step before (p)'}, 'Previous', () => takeStep(trail, -1)),
      button({id: 'next', title: 'The next step (n)'}, 'Next', () => takeStep(trail, 1))]),
    html('div', {class: 'steps'}, [html('div', {id: 'explanation'}, trail.summary.map(part => part && html('div', {}, [part]))), ...items.flat()])]);
}

/** @param {Trail} trail @param {HTMLElement} panel */
export function showCurrentStep(trail, panel) {
  panel.querySelectorAll('.current').forEach(item => item.classList.remove('current'));
  const item = panel.querySelector(`#step${currentStep(trail)}`);
  if (item) item.classList.add('current');
  if (item && setting('step')) item.scrollIntoView({block: 'nearest'});
}
