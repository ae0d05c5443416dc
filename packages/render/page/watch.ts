// Runs in each frame before the page's own scripts, and in their world, since it must see their timers.
import { WATCHER, type Watcher } from './watcher.ts';

/** Longer timers are mostly timeouts, polls and slide shows. */
const MAX_TIMER_MS = 2000;
const MAX_SCROLL_STEPS = 20;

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

/** When each short timer is first due, by its id. */
function trackTimers(): Map<unknown, number> {
  const timers = new Map<unknown, number>();
  const wrap = (name: string, after: (args: unknown[], result: unknown) => unknown) => {
    const apply = (native: () => unknown, self: unknown, args: unknown[]): unknown => {
      const result: unknown = Reflect.apply(native, self, args);
      after(args, result);
      return result;
    };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name), { apply }));
  };
  for (const kind of ['Timeout', 'Interval']) {
    wrap(`set${kind}`, ([, delay], id) => Number(delay) <= MAX_TIMER_MS && timers.set(id, now() + Number(delay)));
    wrap(`clear${kind}`, ([id]) => timers.delete(id));
  }
  return timers;
}

/** The document, or in an app that fills the window, its largest pane that scrolls. */
function scroller(): Element | undefined {
  const overflows = (element: Element) => element.scrollHeight > element.clientHeight + 1;
  if (document.scrollingElement && overflows(document.scrollingElement)) return document.scrollingElement;
  const area = (element: Element) => element.clientWidth * element.clientHeight;
  return [...document.querySelectorAll('*')]
    .filter((element) => overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY))
    .sort((one, other) => area(other) - area(one))[0];
}

function watch(): Watcher {
  const timers = trackTimers();
  const roots: (Document | ShadowRoot)[] = [];
  const ends = new WeakMap<Element, number>();
  let [changed, idle, scrolling] = [true, false, false];

  // Other attributes change all the time in animations.
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ['href'] };
  const observer = new MutationObserver(() => (changed = true));
  const observe = (root: Document | ShadowRoot) => {
    roots.push(root);
    observer.observe(root, changes);
  };
  observe(document);
  Element.prototype.attachShadow = new Proxy(Reflect.get(Element.prototype, 'attachShadow'), {
    apply(native, self, args) {
      const root: ShadowRoot = Reflect.apply(native, self, args);
      if (root.mode === 'open') observe(root);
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

  return {
    look(selector) {
      const busy = changed || scrolling || !idle || timers.size > 0;
      // A timer that has just come due still counted above, since it may not have run yet.
      timers.forEach((due, id) => due < now() && timers.delete(id));
      [changed, idle] = [false, false];
      // On a busy machine time passes without the page getting any, so time alone does not show that it is still.
      onFrame(() => onIdle(() => (idle = true)));
      return {
        loaded: document.readyState === 'complete',
        busy,
        blank: !busy && roots.length === 1 && !document.links.length && !document.body?.innerText.trim(),
        matches: selector === null || matches(selector),
      };
    },

    scroll() {
      const element = scroller();
      if (!element) return false;
      const end = element.scrollHeight - element.clientHeight;
      const reached = ends.get(element) ?? 0;
      if (end <= reached) return false;
      ends.set(element, end);
      // A list grows above its footer, so its new end may lie before where the last scroll stopped.
      let top = Math.max(0, reached - 3 * element.clientHeight);
      // A screen a frame, so that what loads on coming into view does come into view.
      const step = Math.max(element.clientHeight, (end - top) / MAX_SCROLL_STEPS);
      const next = () => {
        scrolling = top < end;
        if (!scrolling) return;
        top = Math.min(end, top + step);
        element.scrollTo({ top, behavior: 'instant' });
        onFrame(next);
      };
      onFrame(next);
      return (scrolling = true);
    },
  };
}

removeWhatBypassesRequests();
if (window === window.top) Object.defineProperty(window, WATCHER, { value: Object.freeze(watch()) });
