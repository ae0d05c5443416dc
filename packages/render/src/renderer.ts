import { CrawlfleetError, type Log } from '@crawlfleet/model';
import PQueue from 'p-queue';
import { Browser, BROWSER_LOST } from './browser.ts';
import type { RenderJob, RenderResult } from './job.ts';
import { renderPage, toProblem } from './render-page.ts';
import { TabPool } from './tab-pool.ts';

export interface RendererOptions {
  executable: string;
  log: Log;
  /** Pages rendered at once. Further jobs wait their turn. */
  concurrency: number;
  /** Chromium grows with use, so it is replaced after this many pages. */
  pagesPerBrowser?: number;
}

const IDLE_BROWSER_MS = 60_000;

interface Generation {
  pool: Promise<TabPool>;
  started: number;
  running: number;
}

/** Renders pages in a Chromium that it starts when there is work, and replaces when it is old or lost. */
export class Renderer {
  readonly #options: Required<RendererOptions>;
  readonly #generations = new Set<Generation>();
  readonly #turns: PQueue;
  #current: Generation | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor({ concurrency, pagesPerBrowser = 1000, ...rest }: RendererOptions) {
    this.#options = { ...rest, concurrency, pagesPerBrowser };
    this.#turns = new PQueue({ concurrency });
  }

  /** Starts the browser now, to learn whether it can start. Otherwise the first job does. */
  async start(): Promise<void> {
    await this.#withPool(async () => {});
  }

  render(job: RenderJob): Promise<RenderResult> {
    return this.#turns.add(() => this.#render(job), { signal: job.signal });
  }

  /** Jobs under way reject. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idleTimer);
    await Promise.all([...this.#generations].map((generation) => this.#retire(generation)));
  }

  async #render(job: RenderJob): Promise<RenderResult> {
    const result = await this.#attempt(job);
    // The browser's loss is seldom this page's doing.
    if (!('problem' in result) || result.problem.code !== BROWSER_LOST) return result;
    this.#options.log.warn({ url: job.url }, 'lost the browser; rendering the page again in a new one');
    return this.#attempt(job);
  }

  async #attempt(job: RenderJob): Promise<RenderResult> {
    // Only what comes from the job itself is thrown. The browser's failures are the page's problem.
    let rendering: Promise<RenderResult> | undefined;
    const result = await this.#withPool((pool) => pool.use(job, (tab) => (rendering = renderPage(tab, job)))).catch(
      (error) => rendering ?? toProblem(error),
    );
    if ('problem' in result) this.#throwIfClosed();
    return result;
  }

  async #withPool<Result>(work: (pool: TabPool) => Promise<Result>): Promise<Result> {
    this.#throwIfClosed();
    clearTimeout(this.#idleTimer);
    const generation = (this.#current ??= this.#launch());
    if (++generation.started >= this.#options.pagesPerBrowser) this.#current = undefined;
    generation.running++;
    try {
      return await work(await generation.pool);
    } finally {
      if (--generation.running === 0) {
        if (generation !== this.#current) void this.#retire(generation);
        else this.#idleTimer = setTimeout(() => void this.#retire(generation), IDLE_BROWSER_MS).unref();
      }
    }
  }

  #launch(): Generation {
    const { executable, log, concurrency } = this.#options;
    const forget = () => {
      if (this.#current === generation) this.#current = undefined;
    };
    const pool = Browser.launch(executable, log).then((browser) => {
      browser.connection.root.ended.addEventListener('abort', forget);
      return new TabPool(browser, concurrency);
    });
    pool.catch(forget);
    const generation = { pool, started: 0, running: 0 };
    this.#generations.add(generation);
    return generation;
  }

  async #retire(generation: Generation): Promise<void> {
    await generation.pool.then(
      ({ browser }) => browser.close(),
      () => {},
    );
    this.#generations.delete(generation);
  }

  #throwIfClosed(): void {
    if (this.#closed) throw new CrawlfleetError('renderer_closed', 'The renderer has been closed.');
  }
}
