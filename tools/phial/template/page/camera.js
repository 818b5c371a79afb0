// Panning and zooming the graph. The address has the point in the middle of the pane and the scale, as at=X,Y,SCALE, so a link shows the same
// place in a window of any size.
import {amend, noteGesture, setting} from 'address.js';
import {svg} from 'dom.js';

/** At this scale the text has 11 pixels. A graph that would need less starts at its entry. */
const LEGIBLE_SCALE = 0.92;
const SCALES = {least: 0.01, most: 4};
const KEY_STEP = 80;
const MARGIN = 14;

/** A pointer that moves by fewer pixels clicks, and does not drag. */
const LEAST_DRAG = 4;

export class Camera {
  /** @param {SVGElement} scene @param {import('types.js').Layout} layout @param {() => void} onMove */
  constructor(scene, layout, onMove) {
    this.scene = scene;
    this.layout = layout;
    this.onMove = onMove;
    this.canvas = svg('svg', {id: 'graph', tabindex: 0, 'aria-label': 'Control-flow graph'}, [scene]);
    this.x = this.y = 0;
    this.scale = 1;
    this.listenToPointer();
    this.listenToKeys();
    new ResizeObserver(() => this.canvas.isConnected && this.follow()).observe(this.canvas);
  }

  frame() { return this.canvas.getBoundingClientRect(); }

  state() { return {at: `${Math.round(this.x)},${Math.round(this.y)},${Number(this.scale.toPrecision(3))}`}; }

  /** @param {number} x @param {number} y @param {number} scale */
  moveTo(x, y, scale) {
    const {width, height} = this.frame();
    Object.assign(this, {x, y, scale});
    this.scene.setAttribute('transform', `translate(${width / 2 - x * scale} ${height / 2 - y * scale}) scale(${scale})`);
    this.onMove();
  }

  /** @param {number} least */
  fit(least) {
    const {width, height} = this.frame();
    const all = /** @type {SVGGraphicsElement} */ (this.scene).getBBox();
    const scale = Math.max(least, Math.min(1.1, (width - MARGIN) / all.width, (height - 2 * MARGIN) / all.height));
    this.moveTo(all.width * scale > width ? this.layout.boxes[0][0] : all.x + all.width / 2, all.y + (height / 2 - MARGIN) / scale, scale);
  }

  /** Shows what the address says. */
  follow() {
    const [x, y, scale] = setting('at').split(',').map(Number);
    if (setting('at') === this.state().at) this.moveTo(this.x, this.y, this.scale);
    else if (Number.isFinite(x + y) && scale > 0) this.moveTo(x, y, scale);
    else this.fit(LEGIBLE_SCALE);
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.moveTo(this.x - dx / this.scale, this.y - dy / this.scale, this.scale);
    noteGesture(this.state());
  }

  /**
   * The point that lies (dx, dy) from the middle stays where it is.
   * @param {number} factor
   */
  zoom(factor, dx = 0, dy = 0) {
    const scale = Math.min(SCALES.most, Math.max(SCALES.least, this.scale * factor));
    const shift = 1 / this.scale - 1 / scale;
    this.moveTo(this.x + dx * shift, this.y + dy * shift, scale);
    noteGesture(this.state());
  }

  showAll() {
    this.fit(SCALES.least);
    noteGesture(this.state());
  }

  /** @param {Element} element */
  centre(element) {
    const box = element.getBoundingClientRect();
    const frame = this.frame();
    this.moveTo(this.x + (box.left + box.right - frame.left - frame.right) / 2 / this.scale,
      this.y + (box.top + box.bottom - frame.top - frame.bottom) / 2 / this.scale, this.scale);
    amend(this.state());
  }

  /** Moves to the choice, unless the middle of it can be seen. */
  reveal() {
    const target = ['.chosen > .stripe', '.chosen', '.near > .box', '.near', '.path'].map(selector => this.scene.querySelector(selector)).find(Boolean);
    const frame = this.frame();
    if (!target || !frame.width) return;
    const {x, y, width, height} = target.getBoundingClientRect();
    const [middleX, middleY] = [x + width / 2, y + height / 2];
    if (middleX < frame.left || middleX > frame.right || middleY < frame.top || middleY > frame.bottom) this.centre(target);
  }

  listenToPointer() {
    const {canvas} = this;
    let last = [0, 0];
    let isDragging = false;
    canvas.onpointerdown = event => {
      last = [event.clientX, event.clientY];
      isDragging = false;
    };
    canvas.onpointermove = event => {
      const [dx, dy] = [event.clientX - last[0], event.clientY - last[1]];
      if (!event.buttons || (!isDragging && Math.hypot(dx, dy) < LEAST_DRAG)) return;
      canvas.setPointerCapture(event.pointerId);
      last = [event.clientX, event.clientY];
      isDragging = true;
      this.pan(dx, dy);
    };
    canvas.ondragstart = event => event.preventDefault();
    canvas.addEventListener('click', event => isDragging && event.stopPropagation());
    canvas.addEventListener('wheel', event => {
      const {x, y, width, height} = this.frame();
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 500), event.clientX - x - width / 2, event.clientY - y - height / 2);
    }, {passive: false});
  }

  listenToKeys() {
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.pan(KEY_STEP, 0), ArrowRight: () => this.pan(-KEY_STEP, 0), ArrowUp: () => this.pan(0, KEY_STEP), ArrowDown: () => this.pan(0, -KEY_STEP),
      '+': () => this.zoom(1.25), '=': () => this.zoom(1.25), '-': () => this.zoom(0.8), 0: () => this.showAll(),
    };
    this.canvas.onkeydown = event => {
      if (keys[event.key] && !event.altKey && !event.ctrlKey && !event.metaKey) keys[event.key]();
    };
  }
}
