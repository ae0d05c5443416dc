import { packSegment } from '@crawlfleet/archive';
import { NewLinks, type BatchUrl, type FollowedLink, type Wanted } from '@crawlfleet/frontier';
import { UnavailableError, type Capture, type Fetched, type Outcome } from '@crawlfleet/model';
import { fateOf, mayReadAhead, NARROW, SLICE_MS, type Discovery } from '@crawlfleet/rules';
import { originOf } from '@crawlfleet/url';
import type { Lease, Lookahead } from './lease.ts';

const UNVISITED = { kind: 'page', attempts: 0, isFree: false, revisit: false, cash: null, validators: null } as const;

/**
 * Finds a visit more pages once its batch has run out. It goes a level at a time, and only while it can take all that
 * the crawl would queue, so pages are fetched in the order that they would have had.
 */
export class LinkFollower {
  readonly followed: FollowedLink[] = [];
  readonly #lease: Lease;
  readonly #read: Lookahead['read'];
  readonly #links: NewLinks;
  readonly #ended = new AbortController();
  /** A slow page or hook must not cost the visit its lease. */
  readonly #tooLate: Promise<void>;
  #room: number;

  /** Undefined where following would gain nothing. */
  static for(lease: Lease): LinkFollower | undefined {
    const { batch, settings, tools } = lease;
    const { urls, allowance } = batch;
    const isNarrow =
      urls.length <= NARROW.urls && urls.every(({ kind, isFree, request }) => kind === 'page' && !isFree && !request);
    const gains = isNarrow && urls.length < allowance && mayReadAhead(settings);
    return gains && tools.lookahead ? new LinkFollower(lease, tools.lookahead) : undefined;
  }

  private constructor(lease: Lease, { database, read }: Lookahead) {
    this.#lease = lease;
    this.#read = read;
    this.#links = new NewLinks(database, lease.batch, lease.settings);
    this.#tooLate = lease.tools.clock.sleep(SLICE_MS, this.#ended.signal);
    this.#room = lease.batch.allowance - lease.batch.urls.length;
  }

  /** The next level, given the outcomes of the last. */
  async next(urls: BatchUrl[], outcomes: Fetched[], captures: Map<Outcome, Capture>): Promise<BatchUrl[]> {
    if (this.#room === 0) return [];
    const links = await Promise.race([this.#newLinksOf(urls, outcomes, captures), this.#tooLate]);
    const origins = new Set(urls.map(({ url }) => originOf(url)));
    const isPlain = ({ url, paths, viaTrap, request }: Wanted): boolean =>
      origins.has(originOf(url)) &&
      viaTrap === null &&
      !request &&
      // A seed's redirect may widen the scope.
      paths.every(({ kind, depth, dueAt }) => kind === 'page' && depth > 0 && dueAt === undefined);
    if (!links || links.length > Math.min(this.#room, NARROW.urls) || !links.every(isPlain)) return [];
    this.#room -= links.length;
    return links.map(({ url, hint, paths: [from] }) => {
      const id = -1 - this.followed.length;
      this.followed.push({ id, url, from: { ...from, hints: new Map([[url, hint ?? null]]) } });
      return { ...UNVISITED, id, url, hint, depth: from.depth, hops: from.hops, viaTrap: null };
    });
  }

  end(): void {
    this.#ended.abort();
  }

  async #newLinksOf(urls: BatchUrl[], settled: Fetched[], captures: Map<Outcome, Capture>): Promise<Wanted[] | null> {
    const { batch, settings } = this.#lease;
    const stored = settled.filter((outcome) => captures.has(outcome));
    const { bytes: segment, spans } = packSegment(stored.flatMap((outcome) => captures.get(outcome) ?? []));
    const outcomes = settled.map((outcome) => ({ ...outcome, span: spans[stored.indexOf(outcome)] }));
    const hookFacts = new Map(urls.map(({ id, depth }) => [id, { depth }]));
    const results = await this.#read({ crawlId: batch.crawlId, settings, outcomes, hookFacts, segment });
    if (!results || results.some(({ needsBrowser }) => needsBrowser)) return null;
    const discoveries = results.flatMap((result): Discovery[] => {
      const url = urls.find(({ id }) => id === result.outcome.urlId)!;
      const known = { ...url, host: batch.host, depths: null, nesting: null, referrerId: null, page: null };
      const { found, beside } = fateOf(known, result, { round: 0, reparses: 0, settings });
      return [...(found ?? []), ...beside];
    });
    return this.#links.among(discoveries).catch((error: unknown) => {
      if (error instanceof UnavailableError) return null;
      throw error;
    });
  }
}
