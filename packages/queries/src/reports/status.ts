import type { Crawl, Sql } from '@crawlfleet/database';
import {
  CHANGES,
  URL_STATES,
  type Change,
  type CrawlState,
  type StopReason,
  type TroubleReason,
  type UrlState,
} from '@crawlfleet/model';
import { readCounters } from '../counters.ts';
import { missingPlugins } from '../plugins.ts';

const SETTLED_STATES = URL_STATES.filter((state) => state !== 'queued');
type SettledCounts = Record<Exclude<UrlState, 'queued'>, number>;

export interface CrawlStatus {
  name: string;
  state: CrawlState;
  reason: StopReason | TroubleReason | null;
  round: number;
  createdAt: string;
  endedAt: string | null;
  /** Pages, sitemaps and feeds. `queued` counts URLs of every kind. */
  counts: Record<UrlState, number>;
  assets: SettledCounts;
  /** An external link that answered is `skipped`, since its body is not kept. */
  externals: SettledCounts;
  /** URLs still to be fetched or parsed. In a recrawl they have rows already. */
  pending: number;
  /** Every outcome so far, of all rounds. */
  settled: number;
  /** URLs a second, over the last ten. */
  rate: number;
  /** Null while the frontier grows and no limit is in sight. */
  secondsLeft: number | null;
  seeds: number;
  hosts: number;
  storedBytes: number;
  refusedLinks: number;
  /** URLs that the last recrawl did not ask for, since the rules now leave them out. */
  notRevisited: number;
  needsJavaScript: number;
  nofollow: number;
  /** Guessed sitemaps that are not there. They count as `skipped`. */
  absentSitemaps: number;
  /** NAME@DIGEST, and whether the crawl's work waits because no live parser has it. */
  plugin: string | null;
  pluginMissing: boolean;
  /** Rows that have a `dataError`. */
  dataErrors: number;
  /** Pages that wait for a browser, that were read from its DOM, and that kept their plain version when it failed. */
  awaitingRender: number;
  rendered: number;
  renderFailures: number;
  /** Rendered pages that a limit kept from being read whole. */
  truncatedRenders: number;
  /** For each selector of `--click`, the rendered pages on which it was clicked, and those on which it was not. */
  clicks: { selector: string; clicked: number; notClicked: number }[];
  errors: Record<string, number>;
  leftOut: Record<string, number>;
  depths: Record<string, number>;
  charsets: Record<string, number>;
  changes: Record<Change, number>;
  /** Of the last reparse: pages read, titles and records that changed, and pages without bytes. */
  reparse: Record<'pages' | 'titles' | 'records' | 'missing', number>;
}

export interface Obstacles {
  setAside: { origin: string; code: string; sentence: string }[];
  traps: { host: string; pattern: string; pages: number }[];
  bans: string[];
  /** Hosts whose Retry-After was too long to wait for. */
  closedHosts: { host: string; until: string }[];
  /** `proxy` is its URL, without credentials, and `position` its index in the setting. */
  deadProxies: { proxy: string; position: number; code: string; sentence: string; since: string }[];
}

interface Recent {
  seconds: number | null;
  settled: number | null;
  pending: number | null;
  runningMs: number;
}

const RECENT = `
  SELECT extract(epoch FROM now() - s.at)::float8 AS seconds, s.settled, s.pending,
         coalesce((SELECT running_ms FROM clocks WHERE crawl_id = $1), 0) AS "runningMs"
  FROM (SELECT) one
  LEFT JOIN (SELECT * FROM samples WHERE crawl_id = $1 AND at > now() - interval '11 s' ORDER BY at LIMIT 1) s ON true`;

const filled = <Key extends string>(keys: readonly Key[], counts: Record<string, number>): Record<Key, number> =>
  Object.fromEntries(keys.map((key) => [key, counts[key] ?? 0])) as Record<Key, number>;

/** Reads only counters and samples, so its cost does not depend on the crawl's size. */
export async function crawlStatus(sql: Sql, crawl: Crawl): Promise<CrawlStatus> {
  const [counters, [recent]] = await Promise.all([readCounters(sql, crawl.id), sql.query<Recent>(RECENT, [crawl.id])]);
  const totals = filled(
    [
      'pending',
      'settled',
      'seeds',
      'hosts',
      'storedBytes',
      'refusedLinks',
      'notRevisited',
      'needsJavaScript',
      'nofollow',
      'absentSitemaps',
      'dataErrors',
      'awaitingRender',
      'rendered',
      'renderFailures',
      'truncatedRenders',
    ],
    counters.total,
  );
  const counts = filled(URL_STATES, counters.state);
  const { name, state, reason, round } = crawl;
  const { plugin } = crawl.settings;
  const seconds = state === 'running' ? (recent?.seconds ?? 0) : 0;
  const rate = seconds > 0 ? (totals.settled - (recent?.settled ?? 0)) / Math.max(seconds, 1) : 0;
  const shrinking = seconds >= 2 ? ((recent?.pending ?? 0) - totals.pending) / seconds : 0;
  const secondsLeft = Math.min(
    shrinking > 0 ? totals.pending / shrinking : Infinity,
    rate > 0 && round === 0 ? ((crawl.settings.maxPages ?? Infinity) - counts.done) / rate : Infinity,
    ((crawl.settings.maxTime ?? Infinity) - (recent?.runningMs ?? 0)) / 1000,
  );
  return {
    name,
    state,
    reason,
    round,
    createdAt: crawl.createdAt.toISOString(),
    endedAt: crawl.endedAt?.toISOString() ?? null,
    counts,
    assets: filled(SETTLED_STATES, counters.asset),
    externals: filled(SETTLED_STATES, counters.external),
    ...totals,
    rate: Number(rate.toFixed(1)),
    secondsLeft: state === 'running' && secondsLeft < Infinity ? Math.max(Math.ceil(secondsLeft), 0) : null,
    plugin,
    pluginMissing: plugin !== null && (await missingPlugins(sql, crawl.id)).length > 0,
    clicks: crawl.settings.click.map((selector) => ({
      selector,
      clicked: counters.clicked[selector] ?? 0,
      notClicked: counters.notClicked[selector] ?? 0,
    })),
    errors: counters.code,
    leftOut: counters.leftOut,
    depths: counters.depth,
    charsets: counters.charset,
    changes: filled(CHANGES, counters.change),
    reparse: filled(['pages', 'titles', 'records', 'missing'], counters.reparse),
  };
}

const MAX_LISTED = 100;

export async function obstaclesOf(sql: Sql, crawlId: number): Promise<Obstacles> {
  const [setAside, traps, bans, closed, dead] = await Promise.all([
    sql.query<Obstacles['setAside'][number]>(
      `SELECT origin, breaker_code AS code, 
         coalesce(state #>> '{breaker,message}', state #>> '{health,trouble,message}') AS sentence
       FROM origins WHERE crawl_id = $1 AND breaker_code IS NOT NULL
       ORDER BY breaker_code = 'signed_out' DESC, breaker_code = 'site_away' DESC LIMIT ${MAX_LISTED}`,
      [crawlId],
    ),
    sql.query<Obstacles['traps'][number]>(
      `SELECT host, pattern, pages FROM traps WHERE crawl_id = $1 AND NOT lifted ORDER BY found_at LIMIT ${MAX_LISTED}`,
      [crawlId],
    ),
    sql.query<{ host: string }>(`SELECT DISTINCT host FROM bans WHERE crawl_id IN (0, $1) LIMIT ${MAX_LISTED}`, [
      crawlId,
    ]),
    sql.query<{ host: string; until: Date }>(
      `SELECT host, closed_until AS until FROM hosts h
       WHERE closed_until > now() AND (SELECT true FROM queues WHERE host = h.host AND crawl_id = $1)
       ORDER BY closed_until LIMIT ${MAX_LISTED}`,
      [crawlId],
    ),
    sql.query<{ proxy: string; position: number; code: string; sentence: string; since: Date }>(
      `SELECT name AS proxy, position, code, message AS sentence, since FROM dead_proxies
       WHERE crawl_id = $1 AND settings_version = (SELECT settings_version FROM crawls WHERE id = $1) ORDER BY position`,
      [crawlId],
    ),
  ]);
  const deadProxies = dead.map((row) => ({ ...row, since: row.since.toISOString() }));
  const closedHosts = closed.map(({ host, until }) => ({ host, until: until.toISOString() }));
  return { setAside, traps, bans: bans.map(({ host }) => host), closedHosts, deadProxies };
}
