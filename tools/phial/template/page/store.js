// Reading the page's data, which html/store.c writes in chunks. A chunk is inflated and parsed when one of its keys is first needed.

const elements = document.querySelectorAll('script.chunk');

/** @type {Promise<Record<string, any>>[]} */
const chunks = [];

/** @param {Element} element */
async function parse(element) {
  const text = element.textContent || '';
  if (element.getAttribute('type') === 'application/json') return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  const inflater = new (/** @type {any} */ (window).DecompressionStream)('deflate');
  return new Response(new Blob([bytes]).stream().pipeThrough(inflater)).json();
}

/** @param {number} number */
const chunk = number => chunks[number] = chunks[number] || parse(elements[number]);

/** @type {import('types.js').Index} */
export let index;

export async function openStore() {
  index = (await chunk(elements.length - 1)).index;
}

/** @param {string} key */
export const has = key => key in index.chunks;

/** @type {(key: string) => Promise<any>} */
export const load = async key => has(key) ? (await chunk(index.chunks[key]))[key] : undefined;
