import { setTimeout } from 'node:timers/promises';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { listWorkers } from '@crawlfleet/database';
import { CRAWL_STATES, ROLES, URL_STATES, type Meter } from '@crawlfleet/model';
import { fleetDepths, fleetTotals } from '@crawlfleet/queries';
import { waitingParseJobs } from './parse-jobs.ts';
import type { Services } from './services.ts';

/** Prometheus drops a whole scrape after 10 s, and with it the gauge that names the silent server. */
const ANSWER_TIMEOUT_MS = 7000;

function answerOrNull<Answer>(question: Promise<Answer>): Promise<Answer | null> {
  return Promise.race([question.catch(() => null), setTimeout(ANSWER_TIMEOUT_MS, null, { ref: false })]);
}

/** A process's metrics. Counters are its own work; gauges describe the whole fleet, and are read when scraped. */
export class Metrics implements Meter {
  readonly #registry = new Registry();
  readonly #fleet = new Registry();
  readonly #requests = this.#histogram(
    'fetch_seconds',
    'Time from a request to the end of its response',
    [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30],
  );
  readonly #parsing = this.#histogram(
    'parse_seconds',
    'Parsing time for a page, as the mean of each segment',
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1],
  );
  readonly #rendering = this.#histogram(
    'render_seconds',
    'Time that a page spent in the browser',
    [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
  );
  readonly #renders = this.#counter('renders_total', 'Renderings, with the code of those that failed', ['code']);
  readonly #bytes = this.#counter('fetched_bytes_total', 'Body bytes received');
  readonly #outcomes = this.#counter('outcomes_total', 'URLs that fetchers settled', ['state', 'code']);
  readonly #pages = this.#counter('parsed_pages_total', 'Outcomes that parsers read');
  readonly #expired = this.#counter('expired_leases_total', 'Leases taken back from lost fetchers');
  readonly #up = this.#gauge('dependency_up', 'Whether this process reached the server when scraped', ['dependency']);
  readonly #jobs = this.#gauge('queue_jobs', 'Jobs that wait in a queue', ['queue']);
  readonly #backlog = this.#gauge('backlog_pages', 'Outcomes that wait for a parser');
  readonly #pagesToRender = this.#gauge('render_backlog_pages', 'Pages that wait for a browser');
  readonly #hostsToRender = this.#gauge('render_backlog_hosts', 'Hosts whose pages wait for a browser');
  readonly #browsers = this.#gauge('browsers', 'Live fetchers that have a browser');
  readonly #hosts = this.#gauge('hosts', 'Hosts that are leased, ready, or waiting out a delay', ['state']);
  readonly #workers = this.#gauge('workers', 'Live workers', ['role']);
  readonly #crawls = this.#gauge('crawls', 'Crawls', ['state']);
  readonly #urls = this.#gauge('urls', 'Rows of all crawls', ['state']);
  readonly #stored = this.#gauge('stored_bytes', 'Raw bytes in the archives');

  constructor() {
    collectDefaultMetrics({ register: this.#registry, prefix: 'crawlfleet_' });
    // Gauges whose names end in _total, which Prometheus's own lint refuses.
    for (const what of ['handles', 'requests', 'resources']) {
      this.#registry.removeSingleMetric(`crawlfleet_nodejs_active_${what}_total`);
    }
    this.#outcomes.inc({ state: 'done', code: '' }, 0);
    this.#renders.inc({ code: '' }, 0);
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  fetched(seconds: number, bytes: number): void {
    this.#requests.observe(seconds);
    this.#bytes.inc(bytes);
  }

  settled(state: string, code: string): void {
    this.#outcomes.inc({ state, code });
  }

  rendered(seconds: number, code: string): void {
    this.#rendering.observe(seconds);
    this.#renders.inc({ code });
  }

  parsed(pages: number, seconds: number): void {
    this.#pages.inc(pages);
    if (seconds > 0) this.#parsing.observe(seconds / pages);
  }

  leasesExpired(count: number): void {
    this.#expired.inc(count);
  }

  /** If a server is unavailable, its gauges are left out and `dependency_up` says so. */
  async render({ database, queues }: Pick<Services, 'database' | 'queues'>): Promise<string> {
    const [store, fetchJobs, renderJobs, parseJobs] = await Promise.all([
      answerOrNull(Promise.all([fleetDepths(database), fleetTotals(database), listWorkers(database)])),
      answerOrNull(queues.depth('fetch')),
      answerOrNull(queues.depth('render')),
      answerOrNull(waitingParseJobs({ database, queues })),
    ]);
    this.#fleet.resetMetrics();
    this.#up.set({ dependency: 'database' }, Number(store !== null));
    this.#up.set({ dependency: 'queues' }, Number(fetchJobs !== null));
    if (fetchJobs !== null) this.#jobs.set({ queue: 'fetch' }, fetchJobs);
    if (renderJobs !== null) this.#jobs.set({ queue: 'render' }, renderJobs);
    if (parseJobs !== null) this.#jobs.set({ queue: 'parse' }, parseJobs);
    if (store) {
      const [fleet, totals, workers] = store;
      this.#backlog.set(fleet.backlog);
      this.#pagesToRender.set(fleet.awaitingRender);
      this.#hostsToRender.set(fleet.hostsToRender);
      this.#browsers.set(workers.filter((each) => each.alive && each.renderCapacity > 0).length);
      this.#stored.set(totals.storedBytes);
      const hosts = { leased: fleet.hostsLeased, ready: fleet.hostsReady, waiting: fleet.hostsWaiting };
      for (const [state, count] of Object.entries(hosts)) this.#hosts.set({ state }, count);
      for (const role of ROLES)
        this.#workers.set({ role }, workers.filter((each) => each.alive && each.role === role).length);
      for (const state of CRAWL_STATES) this.#crawls.set({ state }, totals.crawls[state] ?? 0);
      for (const state of URL_STATES) this.#urls.set({ state }, totals.urls[state] ?? 0);
    } else {
      for (const gauge of [this.#backlog, this.#pagesToRender, this.#hostsToRender, this.#browsers, this.#stored])
        gauge.remove();
    }
    return `${await this.#registry.metrics()}\n${await this.#fleet.metrics()}`;
  }

  #counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name: `crawlfleet_${name}`, help, labelNames, registers: [this.#registry] });
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name: `crawlfleet_${name}`, help, buckets, registers: [this.#registry] });
  }

  #gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `crawlfleet_${name}`, help, labelNames, registers: [this.#fleet] });
  }
}
