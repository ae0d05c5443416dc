import fs from 'node:fs';
import { builtFile, CrawlfleetError, formatSize } from '@crawlfleet/model';
import type { Protocol } from 'devtools-protocol';
import type { Browser } from './browser.ts';
import type { Session } from './cdp.ts';
import { MAX_HEAP_MB, MAX_PROCESS_BYTES } from './limits.ts';

export const VIEWPORT = { width: 1280, height: 1024 };
const CLEAR_MS = 2000;

const scripts = new Map<string, string>();

/** The bundle of a file in ../page. */
export function pageScript(name: 'watch' | 'read'): string {
  if (!scripts.has(name)) scripts.set(name, fs.readFileSync(builtFile(`render/${name}.js`), 'utf8'));
  return scripts.get(name)!;
}

/** Chromium does not close a hidden tab with its context: the tab's process stays, and the browser later crashes on it. */
async function disposeContext(root: Session, browserContextId: string, targetId: string | undefined): Promise<void> {
  if (targetId !== undefined) await root.send('Target.closeTarget', { targetId });
  await root.send('Target.disposeBrowserContext', { browserContextId });
}

/** A tab in a browser context of its own. It shows one page after another, since that is far cheaper than a new tab. */
export class Tab {
  readonly session: Session;
  /** Of its main frame too. */
  readonly id: string;
  /** Takes the requests of the page that is shown. Between pages they all fail. */
  onRequest: ((event: Protocol.Fetch.RequestPausedEvent) => void) | undefined;
  #prepared = false;

  static async open({ connection }: Browser, { hidden }: { hidden: boolean }): Promise<Tab> {
    const { root } = connection;
    const { browserContextId } = await root.send('Target.createBrowserContext');
    let targetId: string | undefined;
    const dispose = () => void disposeContext(root, browserContextId, targetId).catch(() => {});
    try {
      await root.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId });
      // A hidden tab has no window or toolbar, which would cost more than the page does.
      const blank = { url: 'about:blank', browserContextId, hidden, background: true };
      ({ targetId } = await root.send('Target.createTarget', blank));
      const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
      const session = connection.session(sessionId);
      session.ended.addEventListener('abort', dispose);
      return new Tab(session, targetId);
    } catch (error) {
      dispose();
      throw error;
    }
  }

  private constructor(session: Session, id: string) {
    this.session = session;
    this.id = id;
    const crashed = () => {
      const limits = `${MAX_HEAP_MB}MB of script objects or ${formatSize(MAX_PROCESS_BYTES)} in all`;
      session.end(new CrawlfleetError('render_crashed', `The page's tab crashed, as it does beyond ${limits}.`));
    };
    session.on('Inspector.targetCrashed', crashed).on('Inspector.detached', crashed);
    session.on('Page.javascriptDialogOpening', ({ type }) =>
      session.tell('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }),
    );
    session.on('Fetch.requestPaused', (event) => {
      if (this.onRequest) this.onRequest(event);
      else session.tell('Fetch.failRequest', { requestId: event.requestId, errorReason: 'Aborted' });
    });
  }

  get isAlive(): boolean {
    return !this.session.ended.aborted;
  }

  /** Does its work once. It is not part of `open`, so that the first page's time limit covers it. */
  async prepare(): Promise<void> {
    if (this.#prepared) return;
    this.#prepared = true;
    const { session } = this;
    await Promise.all([
      session.send('Fetch.enable', {}),
      session.send('Page.enable', {}),
      session.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 }),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: pageScript('watch') }),
      // The page is laid out at this size but drawn at none. Drawn, an animation would run as fast as a core allows.
      session.send('Emulation.setDeviceMetricsOverride', {
        ...VIEWPORT,
        deviceScaleFactor: 1,
        mobile: false,
        dontSetVisibleSize: true,
      }),
      session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    ]);
  }

  async evaluate<Value>(expression: string, contextId?: number): Promise<Value> {
    const call = { expression, contextId, returnByValue: true, awaitPromise: true };
    const answer = await this.session.send('Runtime.evaluate', call);
    if (answer.exceptionDetails) throw new Error(answer.result.description?.split('\n')[0]);
    return answer.result.value;
  }

  /** Leaves the page, so that its scripts stop. Closes the tab if the page does not let go. */
  async clear(): Promise<void> {
    const { session } = this;
    const timer = setTimeout(() => this.close(), CLEAR_MS);
    await new Promise<void>((resolve) => {
      const onNavigated = ({ frame }: Protocol.Page.FrameNavigatedEvent) => frame.id === this.id && done();
      const done = () => {
        session.off('Page.frameNavigated', onNavigated).ended.removeEventListener('abort', done);
        resolve();
      };
      session.on('Page.frameNavigated', onNavigated).ended.addEventListener('abort', done);
      if (!this.isAlive) done();
      // Page.navigate would take the blank page to a new process.
      session.tell('Runtime.evaluate', { expression: `location.replace('about:blank')` });
    });
    clearTimeout(timer);
  }

  /** Commands under way reject with the reason. */
  close(reason?: unknown): void {
    this.session.end(reason);
  }
}
