// Runs in each frame before the page's own scripts, and in their world, since it must see their timers.
import { MAX_BLANK_TIMER_MS, WATCHER, type Watcher } from './watcher.ts';

/** Longer timers are mostly timeouts, polls and slide shows. */
const MAX_TIMER_MS = 2000;

// Frameworks and polyfills replace these later.
const onFrame = requestAnimationFrame.bind(window);
const onIdle = requestIdleCallback.bind(window);
const now = performance.now.bind(performance);

function removeWhatBypassesRequests(): void {
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker']) {
    Reflect.deleteProperty(window, name);
  }
  if (typeof ServiceWorkerContainer === 'function') {
    ServiceWorkerContainer.prototype.register = () =>
      Promise.reject(new DOMException('Service workers are turned off.', 'SecurityError'));
  }
  // Its dialog is the one that CDP cannot dismiss.
  window.print = () => {};
}

interface Timer {
  delay: number;
  /** For the first time, if it repeats. */
  due: number;
}

/** By id. */
function trackTimers(): Map<unknown, Timer> {
  const timers = new Map<unknown, Timer>();
  const wrap = (name: string, after: (args: unknown[], result: unknown) => unknown) => {
    const apply = (native: () => unknown, self: unknown, args: unknown[]): unknown => {
      const result: unknown = Reflect.apply(native, self, args);
      after(args, result);
      return result;
    };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name), { apply }));
  };
  for (const kind of ['Timeout', 'Interval']) {
    wrap(`set${kind}`, (args, id) => {
      const delay = Number(args[1]);
      if (delay <= MAX_BLANK_TIMER_MS) timers.set(id, { delay, due: now() + delay });
    });
    wrap(`clear${kind}`, ([id]) => timers.delete(id));
  }
  return timers;
}

function watch(): Watcher {
  const timers = trackTimers();
  const roots: (Document | ShadowRoot)[] = [];
  const elements = document.getElementsByTagName('*');
  let [changed, idle, mostElements] = [true, false, 0];

  // Other attributes change all the time in animations.
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ['href'] };
  const observer = new MutationObserver(() => (changed = true));
  const observe = (root: Document | ShadowRoot) => {
    roots.push(root);
    observer.observe(root, changes);
  };
  observe(document);
  Element.prototype.attachShadow = new Proxy(Reflect.get(Element.prototype, 'attachShadow'), {
    apply(native, self, [options]) {
      // A closed root is shown like any other, but could not be read.
      const root: ShadowRoot = Reflect.apply(native, self, [{ ...options, mode: 'open' }]);
      observe(root);
      return root;
    },
  });

  const matches = (selector: string) => {
    try {
      return roots.some((root) => root.querySelector(selector));
    } catch {
      return null;
    }
  };

  const isBlank = () => roots.length === 1 && !document.links.length && !document.body?.innerText.trim();

  return {
    isBlank,
    look(selector) {
      const busy = changed || !idle;
      const blank = !busy && isBlank();
      const hasTimer = [...timers.values()].some(({ delay }) => blank || delay <= MAX_TIMER_MS);
      // A timer that has just come due still counted above, since it may not have run yet.
      timers.forEach(({ due }, id) => due < now() && timers.delete(id));
      const hasGrown = elements.length > mostElements;
      [changed, idle, mostElements] = [false, false, Math.max(mostElements, elements.length)];
      // On a busy machine time passes without the page getting any, so time alone does not show that it is still.
      onFrame(() => onIdle(() => (idle = true)));
      return {
        loaded: document.readyState === 'complete',
        busy,
        hasTimer,
        hasGrown,
        blank,
        matches: selector === null || matches(selector),
      };
    },
  };
}

removeWhatBypassesRequests();
if (window === window.top) Object.defineProperty(window, WATCHER, { value: Object.freeze(watch()) });
