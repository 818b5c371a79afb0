// The data that `phial html` writes into the page. html/page.h lists the key of each part.

/**
 * A method that is an extra is on the page only because a path or a call leads to it.
 * @typedef {{title: string, firstView: string, shown: string[], forms: string[], levels?: string[], hasErrors: boolean,
 *            methods: [name: string, isExtra: boolean][], chunks: Record<string, number>}} Index
 */

/**
 * In these, `full` is the text with packages and descriptors, or empty if that is no different. A number that does not apply is -1.
 * Facts begin with that of v1. Some numbers are stored as differences, which method.js adds up.
 * @typedef {[bci: number, line: number, text: string, full: string]} Bytecode
 * @typedef {{file: string, firstLine?: number, source?: string[], hasOtherVersion?: boolean, bytecode: Bytecode[]}} Code
 * @typedef {[id: number, block: number, edge: number, bci: number, args: number[], names: string, text: string, full: string,
 *            withoutExceptions?: string]} Value
 * @typedef {[block: number, beforeValue: number, nextBci: number, text: string]} Store
 * @typedef {[bci: number, isNormal: number, isFeasible: number]} Block
 * @typedef {[from: number, to: number, kind: number, isNormal: number, isFeasible: number, label: string, full: string]} Edge
 * @typedef {{values: Value[], stores: Store[], blocks: Block[], edges: Edge[], facts: Record<string, string[]>, layout?: string}} Ir
 */

/**
 * A line runs between blocks, or junctions, which are negative. Its points are those of a spline, each given from the one before.
 * @typedef {[from: number, to: number, points: number[], edge: number]} Line
 * @typedef {{width: number, height: number, boxes: [x: number, y: number, width: number, height: number][], lines: Line[]}} Layout
 */

/**
 * A caller and the targets are indices into the index's methods.
 * @typedef {{sites: [caller: number, bci: number, line: number, targets: number][], targets: number[][]}} Calls
 */

/**
 * @typedef {{method: string, line?: number, bci?: number, message?: string, heading?: string}} Step
 * @typedef {{rule: string, place: Step, steps: Step[]}} Finding
 * @typedef {{title: string, steps: Step[]}} Slice
 * @typedef {Step & {cause: string, operand?: string, detail?: string, pattern?: string}} Loss
 * @typedef {{operands: string, through: Step[], moreSteps?: number, when: Step[]}} Way
 * @typedef {{method: string, bci: number, line?: number, api: string, status: string, values?: unknown[][], targets?: string[], via?: string[],
 *            loader?: string, loss?: Loss, ways?: Way[], wayCount?: number}} ReflectiveCall
 */

/**
 * What the script itself hands around.
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {Record<string, string>} State
 * @typedef {{heading: string, controls: Child[], content: Child[], footer?: Child[], update?: (isChoice: boolean) => void,
 *            onKey?: (event: KeyboardEvent) => void}} View
 */

export {};
