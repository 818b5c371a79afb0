// A method's name, such as java.util.Map.get(Ljava/lang/Object;)Ljava/lang/Object;, as a Java programmer would write it.
// If its class has a loader of its own, the name has a second line, such as "in shop.war".

/** @type {Record<string, string>} */
const PRIMITIVES = {Z: 'boolean', B: 'byte', C: 'char', S: 'short', I: 'int', J: 'long', F: 'float', D: 'double'};

/** @param {string} method @param {string | undefined} loader */
export const withLoader = (method, loader) => loader ? `${method}\nin ${loader}` : method;

/** @param {string} method */
const firstLine = method => method.split('\n')[0];

/**
 * Such as " in shop.war", or nothing.
 * @param {string} method
 */
export const loaderOf = method => method.slice(firstLine(method).length).replace('\n', ' ');

/**
 * Such as java.util.Map.get.
 * @param {string} method
 */
export const qualifiedName = method => firstLine(method).replace(/\([^(]*$/, '');

/**
 * Such as Map.get.
 * @param {string} method
 */
export const shortName = method => qualifiedName(method).split('.').slice(-2).join('.');

/** @param {string} method */
export const packageOf = method => qualifiedName(method).split('.').slice(0, -2).join('.');

/**
 * Such as (Object).
 * @param {string} method
 */
export function parametersOf(method) {
  const descriptors = method.slice(qualifiedName(method).length + 1, firstLine(method).lastIndexOf(')'));
  const types = Array.from(descriptors.matchAll(/(\[*)(?:L(?:[^;]*\/)?([^;]*);|(.))/g),
    ([, brackets, name, letter]) => (name || PRIMITIVES[letter]) + '[]'.repeat(brackets.length));
  return `(${types.join(', ')})`;
}

/** @param {string} method */
export const titleOf = method => qualifiedName(method) + parametersOf(method) + loaderOf(method);

/** @type {(step: {method: string, line?: number}, nameOf?: (method: string) => string) => string} */
export const placeName = ({method, line}, nameOf = shortName) => nameOf(method) + (line ? `:${line}` : '') + loaderOf(method);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
