// Why a reflective call is not resolved, in plain words, and what the reader can do about it.

/** @typedef {import('types.js').Loss} Loss */

const REGISTER = 'run reflect --metadata, which infers what it can, and list the rest by hand.';
const USE_CONSTANT = `Use a constant there if you can. Otherwise, ${REGISTER}`;
const ADD_LIBRARY = 'Put the library that has the class on -cp.';
const HIGHER_LEVEL = 'A higher level may resolve it.';

/**
 * The first row that matches a cause counts. In its sentence, THE stands for the operand and DETAIL for the detail.
 * @type {[cause: RegExp, sentence: string, advice: string][]}
 */
const EXPLANATIONS = [
  [/^parameter this$/, 'THE is the method’s own receiver, whose class is not known', 'Make the class final, or give --main so that all subclasses are known.'],
  [/^parameter .* that (reflection|a framework|serialization)/, 'THE is parameter DETAIL', 'Look at the calls “via” this method, and list by hand what other code passes.'],
  [/^parameter/, 'THE is parameter DETAIL', 'Look at the calls “via” this method, or give --main so that all callers are known.'],
  [/field .* that (reflection|a framework|deserialization)/, 'THE comes from the CAUSE DETAIL', `Its values come from outside the code, so ${REGISTER}`],
  [/^(static )?field/, 'THE comes from the CAUSE DETAIL', 'Make the field private or final and assign it constants, or list its values by hand.'],
  [/ on a class that is missing$/, 'THE is the CAUSE DETAIL', ADD_LIBRARY],
  [/^(absent|incomplete) class/, 'The class DETAIL, or a class above it, is missing', ADD_LIBRARY],
  [/^result of getClass/, 'THE is that of an object whose exact type is not known', `Use a class literal if you can. Otherwise, ${REGISTER}`],
  [/^result of/, 'THE is the CAUSE DETAIL, which could not be worked out', USE_CONSTANT],
  [/^(array|builder) escapes/, 'THE is built in an object that other code may change: the CAUSE DETAIL', 'Build it just before the call, and hand it to nothing else.'],
  [/^value changes in a loop/, 'THE changes in a loop', 'Loop over an array of constants, or raise --set values.laps.'],
  [/^too many values/, 'THE has too many values to list', 'Raise --set values.size.'],
  [/^work budget/, 'The analysis ran out of steps', 'Raise --set values.steps.'],
  [/^merge/, 'THE has different sources on different paths', HIGHER_LEVEL],
  [/^concatenation/, 'THE is concatenated at run time', USE_CONSTANT],
  [/^method reference/, 'This is a method reference, so whoever calls it chooses the operands', 'Write a lambda or a plain call.'],
  [/^(classes that the stream names|serialized contents)/, 'The data decides which classes are serialized: CAUSE DETAIL', 'List the classes that the stream may hold.'],
  [/^lookups that the JDK makes/, 'The JDK looks classes up by name for this call', 'List the classes that its data or configuration names.'],
  [/^(array (element|length)|caught exception|new object|computed|cast|linked constant)/, 'THE depends on a value that could not be worked out (CAUSE DETAIL)', USE_CONSTANT],
  [/^/, 'THE is not known (CAUSE DETAIL)', USE_CONSTANT],
];

/** @param {Loss} loss */
export function explain({cause, detail = '', operand = 'operand', pattern}) {
  const [, template, advice] = /** @type {[RegExp, string, string]} */ (EXPLANATIONS.find(([test]) => test.test(`${cause} ${detail}`.trim())));
  /** @type {Record<string, string>} */
  const words = {THE: `The ${operand}`, CAUSE: cause, ' DETAIL': detail && ` ${detail}`};
  const sentence = template.replace(/THE|CAUSE| DETAIL/g, word => words[word]);
  return {sentence: `${sentence}.${pattern ? ` It has the form ${pattern}.` : ''}`, advice};
}
