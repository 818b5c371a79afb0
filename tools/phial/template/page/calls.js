// The calls between the page's methods. A virtual call leads to the method that it names, and to each one on the page that overrides it.
import {addTo} from 'dom.js';
import {index, load} from 'store.js';

/** @typedef {{targetsAt: Map<number, string[]>, callers: import('types.js').Step[]}} MethodCalls */

/** @param {string} name @returns {Promise<MethodCalls>} */
export async function callsOf(name) {
  /** @type {import('types.js').Calls} */
  const {sites, targets} = await load('calls');
  const own = index.methods.findIndex(([method]) => method === name);
  const leadsHere = targets.map(list => list.includes(own));
  /** @type {MethodCalls} */
  const calls = {targetsAt: new Map(), callers: []};
  for (const [caller, bci, line, list] of sites) {
    if (caller === own && !calls.targetsAt.has(bci)) targets[list].forEach(target => addTo(calls.targetsAt, bci, index.methods[target][0]));
    if (leadsHere[list]) calls.callers.push({method: index.methods[caller][0], line, bci});
  }
  return calls;
}

/**
 * The text of an instruction before, of and after the name of the method that it calls; or just the text.
 * @param {string} text
 */
export const splitAtCallee = text => (/^((?:v\d+ = )?invoke(?:dynamic lambda \S+ =|(?!dynamic)\w+) )(\S+)(.*)$/.exec(text) || ['', text]).slice(1);
