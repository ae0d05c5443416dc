import { noteRenderAttempt, pagesToRender, type Batch, type PageToRender } from '@crawlfleet/frontier';
import { ABORTED } from '@crawlfleet/http';
import { codeOf, counted, type Capture, type Outcome, type Problem, type Settings } from '@crawlfleet/model';
import type { Services } from '@crawlfleet/runtime';
import { hostRejectionOf, releaseOf, type BatchResult } from './batch.ts';
import type { Browser } from './browser.ts';
import { HostGate, type Connection } from './host-gate.ts';
import type { Lease } from './lease.ts';
import { Origin } from './origin.ts';
import type { PageTools, PageVisit } from './page-hosts.ts';
import { PageRequests } from './page-requests.ts';
import { renderPage, renderTimeoutOf, type RenderedPage } from './render-page.ts';
import { Requester, type Tools } from './requester.ts';

/** What all of a fetcher's render visits share. */
export interface RenderTools extends Pick<Services, 'database' | 'archives'> {
  browser: Browser;
  pages: PageTools;
  /** Waits for a server that is away. */
  retry<Result>(topic: string, work: () => Promise<Result>): Promise<Result>;
}

const BATCH_SIZE = 64;
/** A site needs a tab of its own for each page at once, and opening one costs as much as several pages. */
const PAGES_PER_TAB = 8;
/** A page's time limit leaves out the opening of its tab, and the replacing of a browser that hangs. */
const BROWSER_MARGIN_MS = 15_000;
/** After so many attempts that came to nothing, a page is rendered alone, and then no more. */
const ATTEMPTS = { alone: 2, giveUp: 5 };

/** One batch of a host's stored pages: renders them at the host's pace, until the time slice ends. */
export class RenderVisit {
  readonly #visit: PageVisit;
  readonly #shared: RenderTools;
  readonly #requests: PageRequests;
  readonly #ids = new Map<Outcome, number>();
  readonly #captures = new Map<Outcome, Capture>();
  readonly #handedBack: number[] = [];
  #hasBegun = false;

  constructor(batch: Batch, settings: Settings, lease: Lease, tools: Tools, shared: RenderTools) {
    const gate = new HostGate(batch, settings, tools.clock, tools.stopping);
    const origins = Object.entries(batch.origins).map(
      ([name, state]) => new Origin(name, state, settings, lease.now()),
    );
    gate.crawlDelay = Math.max(0, ...origins.map(({ crawlDelay }) => crawlDelay));
    const requester = new Requester(batch, settings, lease, gate, tools);
    this.#visit = { batch, settings, lease, gate, requester, tools };
    this.#shared = shared;
    this.#requests = new PageRequests(this.#visit, shared.pages);
  }

  async run(): Promise<BatchResult> {
    const { batch, gate, requester } = this.#visit;
    const { database, browser } = this.#shared;
    const pages = await this.#shared.retry('claim', () => pagesToRender(database, batch, BATCH_SIZE));
    const suspect = pages.find(({ attempts }) => attempts >= ATTEMPTS.alone);
    if (suspect) await browser.oneAtATime(() => this.#work(gate.newConnection(), [suspect]));
    else {
      const connections = Math.min(gate.connections, Math.ceil(pages.length / PAGES_PER_TAB));
      await Promise.all(Array.from({ length: connections }, () => this.#work(gate.newConnection(), pages)));
    }
    const renders = { ids: this.#ids, handedBack: this.#handedBack };
    return {
      release: { ...releaseOf(batch, gate, requester), outcomes: [...this.#ids.keys()], renders },
      captures: this.#captures,
    };
  }

  /** The first page is rendered however long it waited for a tab, so that every lease gets somewhere. */
  async #work(connection: Connection, waiting: PageToRender[]): Promise<void> {
    const { gate, tools } = this.#visit;
    const renderNext = async (): Promise<boolean> => {
      const page = (gate.isOpen || !this.#hasBegun) && !tools.stopping.aborted && waiting.shift();
      if (!page) return false;
      this.#hasBegun = true;
      await this.#handle(page, connection);
      return true;
    };
    while (waiting.length > 0 && ((await gate.waitForTurn(connection)) || !this.#hasBegun)) {
      if (!(await this.#shared.browser.inTab(renderNext))) return;
    }
  }

  async #handle(page: PageToRender, connection: Connection): Promise<void> {
    const { lease, gate } = this.#visit;
    const { database } = this.#shared;
    const capture = await this.#read(page);
    if (!capture) return this.#finish(page, null);
    const problem = this.#obstacleTo(page);
    if (problem) return this.#finish(page, { capture, rendering: { problem } });
    if (!(await lease.extendToCover(renderTimeoutOf(this.#visit) + BROWSER_MARGIN_MS))) return gate.close();
    if (!(await this.#shared.retry('claim', () => noteRenderAttempt(database, page.id)))) return;
    await this.#render(page, capture);
    gate.recordRequestEnd(connection);
  }

  /** Null if its bytes are lost. A parser then has the page fetched again. */
  async #read({ record }: PageToRender): Promise<Capture | null> {
    try {
      return record && (await this.#shared.retry('archive', () => this.#shared.archives.read(record)));
    } catch (error) {
      if (codeOf(error) === 'segment_damaged') return null;
      throw error;
    }
  }

  #obstacleTo({ attempts }: PageToRender): Problem | null {
    const rejection = hostRejectionOf(this.#visit.batch, this.#visit.gate);
    if (rejection) return { code: rejection.code, message: rejection.message };
    if (attempts < ATTEMPTS.giveUp) return null;
    return {
      code: 'render_abandoned',
      message: `Its fetcher was lost in ${counted(attempts, 'attempt')} to render it.`,
    };
  }

  async #render(page: PageToRender, capture: Capture): Promise<void> {
    const { url } = page.outcome;
    const network = this.#requests.open(url);
    const rendered = await renderPage(url, capture, network, this.#shared.browser, this.#visit).catch(
      (error: unknown) => {
        if (this.#visit.tools.stopping.aborted) return null;
        network.close();
        throw error;
      },
    );
    const interruption = network.close();
    if (rendered && !interruption) return this.#finish(page, rendered);
    this.#visit.gate.close();
    if (!rendered || !interruption || interruption.code === ABORTED.code) this.#handedBack.push(page.id);
    // The page is tried again once its host has recovered, but not for ever: what always fails may not matter to it.
    else if (page.attempts >= ATTEMPTS.alone) {
      const notes = [...(rendered.rendering.notes ?? []), interruption.message];
      this.#finish(page, { ...rendered, rendering: { ...rendered.rendering, notes } });
    }
  }

  #finish({ id, outcome: fetched }: PageToRender, page: RenderedPage | null): void {
    const outcome = { ...fetched, span: undefined, rendering: page?.rendering };
    this.#ids.set(outcome, id);
    if (page) this.#captures.set(outcome, page.capture);
  }
}
