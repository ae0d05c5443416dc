import { noteRenderAttempt, pagesToRender, type PageToRender } from '@crawlfleet/frontier';
import { ABORTED } from '@crawlfleet/http';
import { codeOf, counted, type Capture, type Outcome, type Problem } from '@crawlfleet/model';
import { hostRejectionOf } from '@crawlfleet/rules';
import type { Services } from '@crawlfleet/runtime';
import type { Connection, HostSession } from '@crawlfleet/session';
import { withoutRequestTag } from '@crawlfleet/url';
import { PROXY_OUTAGE_REST_MS, releaseOf, type BatchResult } from './batch.ts';
import type { Browser } from './browser.ts';
import type { Lease } from './lease.ts';
import type { PageTools } from './page-hosts.ts';
import { PageRequests, type PageNetwork } from './page-requests.ts';
import { BROWSER_MARGIN_MS, renderPage, renderTimeoutOf, type RenderedPage } from './render-page.ts';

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
/** After so many attempts that came to nothing, a page is rendered alone, and then no more. */
const ATTEMPTS = { alone: 2, giveUp: 5 };

/** A busy machine or a browser that has just started can use up a page's time, so only a second timeout is the page's. */
const doubtOf = ({ attempts }: PageToRender, { rendering: { problem } }: RenderedPage): Problem | null =>
  attempts === 0 && problem?.code === 'render_timeout' ? problem : null;

/** One batch of a host's stored pages: renders them at the host's pace, until the time slice ends. */
export class RenderVisit {
  readonly #lease: Lease;
  readonly #session: HostSession;
  readonly #shared: RenderTools;
  readonly #requests: PageRequests;
  readonly #ids = new Map<Outcome, number>();
  readonly #captures = new Map<Outcome, Capture>();
  readonly #handedBack: number[] = [];
  #hasBegun = false;

  constructor(lease: Lease, shared: RenderTools) {
    this.#lease = lease;
    this.#shared = shared;
    this.#requests = new PageRequests(lease, shared.pages, lease);
    this.#session = this.#requests.session;
    // Their Crawl-delay holds from the first page on.
    for (const origin of Object.keys(lease.batch.origins)) this.#session.originOf(`${origin}/`);
  }

  async run(): Promise<BatchResult> {
    const [{ batch }, { gate }] = [this.#lease, this.#session];
    const { database, browser } = this.#shared;
    const pages = await this.#shared.retry('claim', () => pagesToRender(database, batch, BATCH_SIZE));
    const suspect = pages.find(({ attempts }) => attempts >= ATTEMPTS.alone);
    if (suspect) await browser.oneAtATime(() => this.#work(gate.newConnection(), [suspect]));
    else {
      // Further tabs gain nothing while other sites keep the browser busy.
      const connections = Math.min(gate.connections, Math.ceil(pages.length / PAGES_PER_TAB), browser.room || 1);
      await Promise.all(Array.from({ length: connections }, () => this.#work(gate.newConnection(), pages)));
    }
    const renders = { ids: this.#ids, handedBack: this.#handedBack };
    return {
      release: { ...releaseOf(this.#lease, this.#session), outcomes: [...this.#ids.keys()], renders },
      captures: this.#captures,
    };
  }

  /** The first page is rendered however long it waited for a tab, so that every lease gets somewhere. */
  async #work(connection: Connection, waiting: PageToRender[]): Promise<void> {
    const [{ gate }, { tools }] = [this.#session, this.#lease];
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
    const [lease, { gate }] = [this.#lease, this.#session];
    const { database } = this.#shared;
    const capture = await this.#read(page);
    if (!capture) return this.#finish(page, null);
    const problem = this.#obstacleTo(page);
    if (problem) return this.#finish(page, { capture, rendering: { problem } });
    const timeoutMs = renderTimeoutOf(lease.settings, gate.crawlDelay);
    if (!(await lease.extendToCover(timeoutMs + BROWSER_MARGIN_MS))) return gate.close();
    if (!(await this.#shared.retry('claim', () => noteRenderAttempt(database, page.id)))) return;
    await this.#render(page, capture, timeoutMs);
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
    const { host, banned } = this.#lease.batch;
    const rejection = hostRejectionOf(host, banned, this.#session.gate.closedUntil);
    if (rejection) return { code: rejection.code, message: rejection.message };
    if (attempts < ATTEMPTS.giveUp) return null;
    return {
      code: 'render_abandoned',
      message: `Its fetcher was lost in ${counted(attempts, 'attempt')} to render it.`,
    };
  }

  async #render(page: PageToRender, capture: Capture, timeoutMs: number): Promise<void> {
    const url = withoutRequestTag(page.outcome.url);
    const network = this.#requests.open(url);
    const startedAt = this.#lease.tools.clock.monotonic();
    const rendered = await renderPage(url, capture, network, this.#shared.browser, this.#lease, timeoutMs).catch(
      (error: unknown) => {
        if (this.#lease.tools.stopping.aborted) return null;
        network.close();
        throw error;
      },
    );
    const interruption =
      network.close() ?? (rendered && ((await this.#lossTo(rendered, network, startedAt)) ?? doubtOf(page, rendered)));
    if (rendered && !interruption) return this.#finish(page, rendered);
    this.#session.gate.close(this.#session.proxies?.outage && PROXY_OUTAGE_REST_MS);
    if (!rendered || !interruption || interruption.code === ABORTED.code) this.#handedBack.push(page.id);
    // The page is tried again once its host has recovered, but not for ever: what always fails may not matter to it.
    else if (page.attempts >= ATTEMPTS.alone) {
      const notes = [...(rendered.rendering.notes ?? []), interruption.message];
      this.#finish(page, { ...rendered, rendering: { ...rendered.rendering, notes, truncated: true } });
    }
  }

  /** A request with no answer is most often a tracker's. It counts if our network is down, or the page stayed blank. */
  async #lossTo(
    { rendering, isBlank }: RenderedPage,
    network: PageNetwork,
    startedAt: number,
  ): Promise<Problem | null> {
    const silence = network.silence();
    if (!silence || !(isBlank || rendering.truncated || rendering.problem)) return null;
    if (await this.#lease.tools.network?.isToBlameFor(silence, startedAt)) return ABORTED;
    return isBlank ? silence : null;
  }

  #finish({ id, outcome: fetched }: PageToRender, page: RenderedPage | null): void {
    const outcome = { ...fetched, span: undefined, rendering: page?.rendering };
    this.#ids.set(outcome, id);
    if (page) this.#captures.set(outcome, page.capture);
  }
}
