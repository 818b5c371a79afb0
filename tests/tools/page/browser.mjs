// Drives Chromium over its debugging pipe, with real events of the mouse and the keyboard. A test names an element by a selector and, if need be,
// a part of its text.
import {spawn} from 'node:child_process';
import {setTimeout as sleep} from 'node:timers/promises';
import {pathToFileURL} from 'node:url';

const FLAGS = ['--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', '--disable-smooth-scrolling', '--host-resolver-rules=MAP * ~NOTFOUND'];
const KEY_CODES = {Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40};
const PATIENCE = 30000;

export class Browser {
  constructor(profile) {
    // Chromium will not start as root with its sandbox.
    const flags = [...FLAGS, `--user-data-dir=${profile}`, ...process.getuid() === 0 ? ['--no-sandbox'] : []];
    this.process = spawn('chromium', flags, {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
    this.waiting = new Map();
    this.errors = [];
    this.lastId = 0;
    const [, , , commands, replies] = /** @type {any[]} */ (this.process.stdio);
    this.commands = commands;
    let rest = '';
    replies.setEncoding('utf8').on('data', text => {
      const messages = (rest + text).split('\0');
      rest = messages.pop();
      messages.forEach(message => this.receive(JSON.parse(message)));
    });
  }

  receive({id, result, error, method, params}) {
    if (id) this.waiting.get(id)(result, error);
    if (method === 'Runtime.exceptionThrown') this.errors.push(JSON.stringify(params.exceptionDetails.exception).replace(/base64,[^:]*/g, ''));
  }

  send(method, params = {}, sessionId = undefined) {
    const id = ++this.lastId;
    this.commands.write(`${JSON.stringify({id, method, params, sessionId})}\0`);
    return new Promise((resolve, reject) => this.waiting.set(id, (result, error) => error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result)));
  }

  /** Opens a file, or a whole address, in a new tab of a laptop's size. */
  async open(address) {
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
    const {sessionId} = await this.send('Target.attachToTarget', {targetId, flatten: true});
    const tab = new Tab((method, params) => this.send(method, params, sessionId));
    await tab.send('Runtime.enable');
    await tab.send('Emulation.setDeviceMetricsOverride', {width: 1366, height: 768, deviceScaleFactor: 1, mobile: false});
    await tab.send('Page.navigate', {url: address.startsWith('file:') ? address : pathToFileURL(address).href});
    await tab.settle();
    return tab;
  }

  async close() {
    const exit = new Promise(resolve => this.process.on('close', resolve));
    this.send('Browser.close');
    await exit;
  }
}

class Tab {
  constructor(send) {
    this.send = send;
  }

  /** Runs a function in the page. */
  async run(code, ...args) {
    const {result, exceptionDetails} = await this.send('Runtime.evaluate', {expression: `(${code})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true});
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  async until(condition, claim) {
    for (const start = Date.now(); !await condition(); await sleep(10))
      if (Date.now() - start > PATIENCE) throw new Error(`gave up waiting until ${claim}`);
  }

  /** Waits until the page has drawn what it was asked to. */
  async settle() {
    const isDrawn = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(() => resolve(Boolean(document.querySelector('main[aria-busy=false]'))))));
    await this.until(() => this.run(isDrawn).catch(() => false), 'the page is drawn');
  }

  text(selector) { return this.run(all => Array.from(document.querySelectorAll(all), one => one.textContent).join('\n'), selector); }

  count(selector) { return this.run(all => document.querySelectorAll(all).length, selector); }

  boxes(selector) { return this.run(all => Array.from(document.querySelectorAll(all), one => one.getBoundingClientRect().toJSON()), selector); }

  /** The address, once a gesture has ended. */
  async address() {
    await sleep(550);
    return this.run(() => location.href);
  }

  /** Scrolls to an element, and gives a point at which the mouse would hit it. */
  pointOf(selector, text = '') {
    return this.run((all, part) => {
      for (const target of Array.from(document.querySelectorAll(all)).filter(one => one.textContent.includes(part))) {
        if (!target.closest('svg')) target.scrollIntoView({block: 'nearest', inline: 'nearest'});
        const box = target.getClientRects()[0];
        const onPath = target instanceof SVGPathElement && target.getPointAtLength(target.getTotalLength() / 2).matrixTransform(target.getScreenCTM());
        const {x, y} = onPath || {x: box.x + Math.min(box.width / 2, 12), y: box.y + box.height / 2};
        if ((onPath ? target.parentElement : target).contains(document.elementFromPoint(x, y))) return {x, y};
      }
      throw new Error(`the mouse can reach no ${all} with "${part}"`);
    }, selector, text);
  }

  mouse(type, point, more = {}) { return this.send('Input.dispatchMouseEvent', {type, ...point, button: 'left', clickCount: 1, ...more}); }

  async click(selector, text = '') {
    const point = await this.pointOf(selector, text);
    await this.mouse('mousePressed', point);
    await this.mouse('mouseReleased', point);
    await this.settle();
  }

  async drag(selector, dx, dy) {
    const {x, y} = await this.pointOf(selector);
    await this.mouse('mousePressed', {x, y});
    for (const part of [0.5, 1]) await this.mouse('mouseMoved', {x: x + dx * part, y: y + dy * part}, {buttons: 1});
    await this.mouse('mouseReleased', {x: x + dx, y: y + dy});
    await this.settle();
  }

  async wheel(selector, deltaY) {
    await this.mouse('mouseWheel', await this.pointOf(selector), {button: 'none', deltaX: 0, deltaY});
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      const event = {key, windowsVirtualKeyCode: KEY_CODES[key], text: key === 'Enter' ? '\r' : KEY_CODES[key] ? undefined : key};
      await this.send('Input.dispatchKeyEvent', {type: 'keyDown', ...event});
      await this.send('Input.dispatchKeyEvent', {type: 'keyUp', ...event});
      await this.settle();
    }
  }

  /** Presses Tab until the element has the focus. */
  async tabTo(selector) {
    for (let left = 60; !await this.count(`${selector}:focus`); left--) {
      if (!left) throw new Error(`Tab does not reach ${selector}`);
      await this.press('Tab');
    }
  }

  async back() {
    await this.run(() => new Promise(resolve => {
      window.addEventListener('popstate', () => resolve(true), {once: true});
      history.back();
    }));
    await this.settle();
  }
}
