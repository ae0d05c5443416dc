// Links that a fetcher follows before they are stored. Until its release admits them, their ids are negative.
import { crawlById, linesOf, onlyRow, sharedLock, toLines, type Sql, type Transaction } from '@crawlfleet/database';
import type { OriginState, Outcome, Settings } from '@crawlfleet/model';
import { admissionRules, LANE, withPath, type Discovery, type Retry } from '@crawlfleet/rules';
import { admit } from '../admit/admit.ts';
import { findAliases, pairsAround } from '../admit/aliases.ts';
import { scopeFor } from '../admit/scope.ts';
import { splitByCache, type Wanted } from '../admit/wanted.ts';
import type { Batch } from './claim.ts';

export interface FollowedLink {
  id: number;
  url: string;
  from: Discovery;
}

/** The part of a release that names URLs by their ids. */
export interface Visited extends Pick<Batch, 'leaseId' | 'crawlId' | 'settingsVersion'> {
  outcomes: Outcome[];
  retries: Retry[];
  /** Only the origins whose state changed. */
  origins: Record<string, OriginState>;
  /** The URLs that it took from links, and not from the frontier. */
  followed?: FollowedLink[];
}

// No row comes if a command has changed the crawl, or the host has other URLs waiting than those of the batch.
const FIND_UNKNOWN = `
  SELECT to_json(ARRAY(
    SELECT position FROM (SELECT ${linesOf('$2')}::uuid AS key, generate_series(0, $3::integer - 1) AS position) wanted
    WHERE (SELECT true FROM urls WHERE key = wanted.key) IS NULL)) AS positions, last_url_id AS size
  FROM crawls WHERE id = $1 AND state = 'running' AND settings_version = $4
    AND NOT EXISTS (SELECT FROM bulk_tasks WHERE crawl_id = $1)
    AND NOT EXISTS (SELECT FROM bans WHERE host = $5 AND crawl_id IN (0, $1))
    AND NOT EXISTS (
      SELECT FROM frontier WHERE host = $5 AND crawl_id = $1 AND lane <= ${LANE.fresh} ORDER BY lane OFFSET $6)`;

const ALL_KEYS = 'SELECT to_json(ARRAY(SELECT key FROM urls WHERE crawl_id = $1)) AS keys';
/** A lookup takes as long as reading about so many keys. */
const KEYS_PER_LOOKUP = 500;
/** How long links may be followed with no look at the crawl. */
const TRUST_MS = 100;

const SET_REFERRERS = `
  UPDATE urls SET referrer_id = ($3::bigint[])[array_position($2::bigint[], id)]
  WHERE crawl_id = $1 AND id = ANY($2::bigint[]) AND referrer_id < 0`;

/** For one lease, tells which links the crawl would queue. It writes nothing. */
export class NewLinks {
  readonly #sql: Sql;
  readonly #batch: Batch;
  readonly #settings: Settings;
  readonly #seen: Set<string>;
  /** All of the crawl's, once the lookups have cost as much. A URL stored since cannot have been fetched. */
  #keys: Set<string> | undefined;
  #lookups = 0;
  /** Whether its site has other origins, on which a link may have a twin. */
  #hasPairs: boolean | undefined;
  #lookedAt = 0;
  #inScope: (url: string) => boolean = () => false;

  constructor(sql: Sql, batch: Batch, settings: Settings) {
    this.#sql = sql;
    this.#batch = batch;
    this.#settings = settings;
    this.#seen = new Set(batch.urls.map(({ url }) => url));
  }

  /** Gives each link once. Null if the lease should end, since what it knows is out of date. */
  async among(discoveries: Discovery[]): Promise<Wanted[] | null> {
    const { crawlId } = this.#batch;
    const links = splitByCache(crawlId, discoveries, undefined, []).wanted.filter(({ url }) => !this.#seen.has(url));
    if (links.length === 0) return [];
    const urls = links.map(({ url }) => url);
    for (const url of urls) this.#seen.add(url);
    if (!urls.every(this.#inScope))
      this.#inScope = await scopeFor(this.#sql, { id: crawlId, settings: this.#settings }, urls);
    const unknown = await this.#unknownOf(links.map(({ key }) => key));
    if (!unknown) return null;
    const judge = admissionRules(this.#settings);
    const isAdmitted = ({ url, paths, nesting, hint = null }: Wanted): boolean => {
      const { kind, leftOut } = judge({ url, depths: paths.reduce(withPath, {}), nesting, hint }, this.#inScope(url));
      // A link that leaves the scope may be on this origin, and is only to be checked.
      return leftOut === null && kind !== 'external';
    };
    const admitted = unknown.flatMap((position) => links[position] ?? []).filter(isAdmitted);
    if (admitted.length === 0) return [];
    this.#hasPairs ??=
      (
        await pairsAround(
          this.#sql,
          crawlId,
          this.#batch.urls.map(({ url }) => url),
        )
      ).length > 0;
    if (!this.#hasPairs) return admitted;
    const aliases = await findAliases(this.#sql, { id: crawlId, settings: this.#settings }, admitted);
    return admitted.filter(({ url }) => !aliases.has(url));
  }

  /** By position. */
  async #unknownOf(keys: string[]): Promise<number[] | null> {
    const stored = this.#keys;
    if (stored && performance.now() - this.#lookedAt < TRUST_MS)
      return keys.flatMap((key, position) => (stored.has(key) ? [] : position));
    const { crawlId, settingsVersion, host, urls } = this.#batch;
    const parameters = [crawlId, toLines(keys), keys.length, settingsVersion, host, urls.length];
    const [row] = await this.#sql.query<{ positions: number[]; size: number }>(FIND_UNKNOWN, parameters);
    this.#lookedAt = performance.now();
    if (row && !stored && KEYS_PER_LOOKUP * this.#lookups++ > row.size) {
      const { keys: all } = onlyRow(await this.#sql.query<{ keys: string[] }>(ALL_KEYS, [crawlId]));
      this.#keys = new Set(all.map((key) => key.replaceAll('-', '')));
    }
    return row?.positions ?? null;
  }
}

/**
 * Admits the links that a release has followed, as their pages' commits will again, and gives it their real ids.
 * Its outcomes are changed in place, by their URLs, which a transaction that is run again may do twice.
 */
export async function admitFollowed<Release extends Visited>(sql: Transaction, release: Release): Promise<Release> {
  const { leaseId, crawlId, followed = [] } = release;
  if (followed.length === 0) return release;
  const [held, crawl] = await Promise.all([
    sql.query(`SELECT ${sharedLock('$1')} FROM leases WHERE id = $2`, [crawlId, leaseId]),
    crawlById(sql, crawlId),
  ]);
  // New rules might leave out a page in the middle of a chain. Links that are not admitted have their outcomes dropped.
  if (held.length === 0 || crawl?.settingsVersion !== release.settingsVersion) return release;
  const { idOf } = await admit(
    { sql, crawl, areFetched: true },
    followed.map(({ url, from }) => ({ ...from, urls: [url] })),
  );
  const ids = new Map(followed.map(({ id, url }) => [id, idOf(url)]));
  const real = (id: number): number => ids.get(id) ?? id;
  await sql.query(SET_REFERRERS, [crawlId, [...ids.values()], followed.map(({ from }) => real(from.referrerId ?? 0))]);

  for (const outcome of release.outcomes) outcome.urlId = idOf(outcome.url) || outcome.urlId;
  const origins = Object.entries(release.origins).map(([name, { health, ...state }]) => {
    const failures = health.failures.map((failure) => ({ ...failure, id: real(failure.id) }));
    return [name, { ...state, health: { ...health, failures, cleared: health.cleared?.map(real) } }] as const;
  });
  const retries = release.retries.map((retry) => ({ ...retry, urlId: real(retry.urlId) }));
  return { ...release, retries, origins: Object.fromEntries(origins) };
}
