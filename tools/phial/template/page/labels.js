// Finding room for the labels of edges. Graphviz is told of none, since they would double its work.

/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/** Where along an edge a label is tried. One near the start tells best which branch it belongs to. */
const PLACES = [0.4, 0.2, 0.6, 0.8];
const GAP = 4;

/** @param {Rectangle} a @param {Rectangle} b */
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * The point at a fraction of one cubic piece, which begins at `first`.
 * @param {number[][]} points @param {number} first @param {number} t
 */
function pointOn(points, first, t) {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
  return [0, 1].map(axis => weights.reduce((sum, weight, i) => sum + weight * points[first + i][axis], 0));
}

export class LabelPlacer {
  /** @param {Rectangle[]} obstacles */
  constructor(obstacles) {
    this.taken = obstacles;
  }

  /**
   * A free place beside the first two pieces of a spline, which is then taken; or undefined. The side to which the edge leans comes first.
   * @param {number[][]} points @param {number} width @param {number} height
   */
  place(points, width, height) {
    const sides = points[3][0] < points[0][0] - 1 ? [-width - GAP, GAP] : [GAP, -width - GAP];
    const spots = (points.length > 4 ? [0, 3] : [0]).flatMap(first => PLACES.map(t => pointOn(points, first, t)));
    const free = sides.flatMap(side => spots.map(([x, y]) => ({x: x + side, y: y - height / 2, width, height})))
      .find(candidate => !this.taken.some(other => overlap(candidate, other)));
    if (free) this.taken.push(free);
    return free;
  }
}
