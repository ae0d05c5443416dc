// Fetchers and parsers that do no HTTP or parsing. They take the real jobs, and run the real statements.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { saveWorker, SettingsCache, type Database, type WorkerIdentity } from '@crawlfleet/database';
import {
  assignAddresses,
  claimEntries,
  claimLeases,
  commitEntries,
  releaseLeases,
  SeenCache,
  type Batch,
  type PagesEntry,
  type Release,
} from '@crawlfleet/frontier';
import {
  DEFAULT_CONCURRENCY,
  DEFAULT_HOSTS_PER_ADDRESS,
  NO_REQUESTS,
  type Fetched,
  type Outcome,
  type ParsedPage,
  type Settings,
} from '@crawlfleet/model';
import { parseQueueOf, sendToParsers, type Queues } from '@crawlfleet/queue';
import { delayFor, SLICE_MS } from '@crawlfleet/rules';
import { hostOf } from '@crawlfleet/url';
import { dice } from '../support/generated-web.mjs';
import { addressOf, BATCH_SIZE, numberOf, urlOf, URLS_A_HOST, VISITED_ORIGIN } from './ceiling-load.ts';

const PACE = { slowdownMs: 0, responseMs: 100, isPrivate: false };
const WORKERS = { fetcher: 4, parser: 1 };
const BATCHES_A_RELEASE = 32;
const PAGE_BYTES = 12_000;

export interface Fleet {
  database: Database;
  queues: Queues;
  stopping: AbortSignal;
  fail: (error: unknown) => void;
}

function identityOf(role: keyof typeof WORKERS, number: number): WorkerIdentity {
  const elsewhere = { machine: 'bench', processSpace: 'bench', pid: number, version: 'bench' };
  return { id: `${role}-${number}`, role, ...elsewhere, capacity: DEFAULT_CONCURRENCY, plugins: [], renderCapacity: 0 };
}

async function beat({ database, stopping }: Fleet, role: keyof typeof WORKERS) {
  for (; !stopping.aborted; await sleep(2000))
    for (let number = 0; number < WORKERS[role]; number++)
      await saveWorker(database, identityOf(role, number), {} as never);
}

/** A visit settles as many URLs as the delay lets it begin in one time slice. */
function releaseOf(batch: Batch, settings: Settings): Release {
  const { leaseId, host, crawlId, settingsVersion } = batch;
  const delayMs = delayFor(settings, PACE, 0);
  const answer = {
    status: 200,
    fetchedAt: new Date().toISOString(),
    contentType: 'text/html',
    bytes: PAGE_BYTES,
    truncated: false,
    location: null,
    etag: null,
    lastModified: null,
    setCookie: false,
  };
  const outcomes = batch.urls
    .slice(0, Math.ceil(SLICE_MS / (delayMs + PACE.responseMs)))
    .map(({ id: urlId, url, kind }): Fetched => {
      const span = { offset: 0, length: PAGE_BYTES };
      return { urlId, url, kind, state: 'done', attempts: 1, revisit: false, answer, span };
    });
  return {
    leaseId,
    host,
    crawlId,
    settingsVersion,
    outcomes,
    retries: [],
    requests: { ...NO_REQUESTS, responses: outcomes.length, responseMs: outcomes.length * PACE.responseMs },
    pace: PACE,
    delayMs,
    readyAt: performance.now() + delayMs,
    askedUntil: 0,
    closedUntil: null,
    address: addressOf(numberOf(host)),
    batchSize: BATCH_SIZE,
    cookies: null,
    domainCookies: {},
    origins: batch.pace ? {} : { [`https://${host}`]: VISITED_ORIGIN },
    wasEmpty: batch.urls.length === 0,
  };
}

export interface Load {
  leases: number;
  /** After each release, to hold the rate down. */
  pauseMs: number;
}

/**
 * A visit lasts its time slice, and then until `leases` others are out. So the scheduler sees the leases of a large
 * fleet, whatever rate this machine reaches.
 */
export async function runFetchers(fleet: Fleet, settings: Settings, load: Load) {
  const { leases } = load;
  const { database, queues, stopping, fail } = fleet;
  const cache = new SettingsCache(database);
  const visits: { batch: Batch; endsAt: number }[] = [];

  async function claim(leaseIds: string[]) {
    const batches = await claimLeases(database, 'fetcher-0', leaseIds, cache);
    const requests = batches
      .filter(({ address }) => address === null)
      .map(({ leaseId, host }) => ({ leaseId, address: addressOf(numberOf(host)), limit: DEFAULT_HOSTS_PER_ADDRESS }));
    if (requests.length > 0) await assignAddresses(database, requests);
    for (const batch of batches) visits.push({ batch, endsAt: performance.now() + SLICE_MS });
    while (visits.length > 1.25 * leases && !stopping.aborted) await sleep(10);
  }

  async function release() {
    while (!stopping.aborted) {
      if (visits.length < leases + BATCHES_A_RELEASE || visits[BATCHES_A_RELEASE].endsAt > performance.now()) {
        await sleep(10);
        continue;
      }
      const releases = visits.splice(0, BATCHES_A_RELEASE).map(({ batch }) => releaseOf(batch, settings));
      const outcomes = releases.flatMap((each) => each.outcomes);
      const segment = { location: 's3://nowhere', key: randomUUID(), bytes: outcomes.length * PAGE_BYTES };
      const { entries } = await releaseLeases(database, releases, [
        { crawlId: releases[0].crawlId, segment, outcomes },
      ]);
      queues.wake();
      await sendToParsers(queues, entries);
      if (load.pauseMs > 0) await sleep(load.pauseMs);
    }
  }

  const consumer = queues.consume('fetch', 2, (job) => claim(job.leases).catch(fail));
  await Promise.all([beat(fleet, 'fetcher'), release(), release()]).finally(() => consumer.stop());
}

/** It links to all that is known of its host and to four URLs of others, and to a new URL of each sort. */
function pageOf({ url, urlId }: Outcome, hosts: number): ParsedPage {
  const [host, roll] = [numberOf(hostOf(url)), dice(urlId)];
  const word = () => `w${Math.floor(50_000 ** (roll(1000) / 1000)).toString(36)}x`;
  const links = [
    ...Array.from({ length: URLS_A_HOST }, (_, page) => urlOf(host, page)),
    ...Array.from({ length: 4 }, () => urlOf(roll(hosts), roll(URLS_A_HOST))),
    urlOf(host, `a${urlId}`),
    urlOf(roll(hosts), `b${urlId}`),
  ];
  const hash = randomUUID().replaceAll('-', '');
  return {
    title: Array.from({ length: 5 }, word).join(' '),
    description: null,
    charset: 'utf-8',
    charsetSource: 'header',
    links: [...new Set(links)],
    sitemaps: [],
    feeds: [],
    assets: [],
    refusedLinks: 0,
    canonical: null,
    lang: 'en',
    noindex: false,
    nofollow: false,
    needsJavaScript: false,
    truncated: false,
    digest: `sha1:${hash.padEnd(40, '0')}`,
    textHash: hash.slice(0, 16),
    fields: null,
  };
}

export async function runParsers(fleet: Fleet, hosts: number) {
  const { database, queues, fail } = fleet;
  async function record(ids: string[]) {
    for (const entry of await claimEntries(database, identityOf('parser', 0), ids)) {
      const { id, crawlId, items, segment } = entry as PagesEntry;
      const results = items.map((outcome) => ({ outcome, segmentId: segment!.id, parsed: pageOf(outcome, hosts) }));
      // On so many hosts, a parser's cache has forgotten a host before its next batch.
      await commitEntries(database, crawlId, [{ id, results, traps: [], rest: [] }], new SeenCache(), () =>
        queues.wake(),
      );
    }
  }
  const consumer = queues.consume(parseQueueOf(null), 3, ({ entries }) => record(entries).catch(fail));
  await beat(fleet, 'parser').finally(() => consumer.stop());
}
