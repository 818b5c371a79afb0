// A method's name, such as java.util.Map.get(Ljava/lang/Object;)Ljava/lang/Object;, as a Java programmer would write it.

/** @type {Record<string, string>} */
const PRIMITIVES = {Z: 'boolean', B: 'byte', C: 'char', S: 'short', I: 'int', J: 'long', F: 'float', D: 'double'};

/**
 * Such as java.util.Map.get.
 * @param {string} method
 */
export const qualifiedName = method => method.replace(/\([^(]*$/, '');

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
  const descriptors = method.slice(qualifiedName(method).length + 1, method.lastIndexOf(')'));
  const types = Array.from(descriptors.matchAll(/(\[*)(?:L(?:[^;]*\/)?([^;]*);|(.))/g),
    ([, brackets, name, letter]) => (name || PRIMITIVES[letter]) + '[]'.repeat(brackets.length));
  return `(${types.join(', ')})`;
}

/** @param {{method: string, line?: number}} step */
export const placeName = ({method, line}) => shortName(method) + (line ? `:${line}` : '');

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
