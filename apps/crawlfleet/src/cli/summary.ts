import { CHANGES, counted, flagOf, formatCount, formatSize, URL_STATES } from '@crawlfleet/model';
import {
  mostLeftOutHosts,
  someSeeds,
  whyUrl,
  type Crawl,
  type CrawlStatus,
  type Obstacles,
  type Sql,
} from '@crawlfleet/store';
import { readableUrl, rootOf } from '@crawlfleet/url';

const MAX_SHOWN = 5;
/** Fewer pages than this for each seed call for an explanation. */
const THIN = 10;

const RULES: Record<string, string> = {
  out_of_scope: 'by --scope',
  excluded: 'by --exclude',
  not_included: 'by --include',
  max_depth: 'by --max-depth',
  repeating_path: 'for a repeating path',
  strip_param: 'by --strip-param',
};

function largest(counts: Record<string, number>, label: (key: string) => string): string {
  const sorted = Object.entries(counts).sort(([, one], [, other]) => other - one);
  const shown = sorted.slice(0, 8).map(([key, count]) => `${formatCount(count)} ${label(key)}`);
  return shown.join(', ') + (sorted.length > shown.length ? ', ...' : '');
}

function some<Item>(items: Item[], line: (item: Item) => string): string[] {
  return [
    ...items.slice(0, MAX_SHOWN).map(line),
    ...(items.length > MAX_SHOWN ? ['More are in `status --json`.'] : []),
  ];
}

export function countsLine({ counts }: CrawlStatus): string {
  const shown = ['done' as const, ...URL_STATES.filter((state) => state !== 'done' && counts[state] > 0)];
  return shown.map((state) => `${formatCount(counts[state])} ${state}`).join(', ');
}

export function stateOf({ state, reason }: Pick<CrawlStatus, 'state' | 'reason'>): string {
  return reason ? `${state} at ${flagOf(reason)}` : state;
}

/** What `status` and the end of a crawl both say. */
export function factLines(status: CrawlStatus & Obstacles): string[] {
  const { errors, leftOut, changes, refusedLinks } = status;
  const changed = CHANGES.map((change) => `${formatCount(changes[change])} ${change}`);
  return [
    `${countsLine(status)}; ${counted(status.hosts, 'host')}, ${formatSize(status.storedBytes)} stored`,
    ...(status.round > 0 ? [`Recrawl: ${changed.join(', ')}`] : []),
    ...(Object.keys(errors).length > 0 ? [`Errors: ${largest(errors, (code) => code)}`] : []),
    ...(Object.keys(leftOut).length > 0 ? [`Left out: ${largest(leftOut, (rule) => RULES[rule] ?? rule)}`] : []),
    ...(refusedLinks > 0 ? [`Refused: ${counted(refusedLinks, 'link')} past the limits on URLs and host names`] : []),
    ...some(status.setAside, ({ origin, code }) => `Circuit breaker open: ${origin} (${code})`),
    ...some(status.traps, ({ pattern, host }) => `Trap: ${pattern} (\`unban ${host}\` lifts it)`),
    ...some(status.bans, (host) => `Banned: ${host}`),
  ];
}

async function fateOf(sql: Sql, crawl: Crawl, seed: string): Promise<{ line: string; widens: boolean }> {
  let why = await whyUrl(sql, crawl, seed);
  for (let hops = 0; why.row?.state === 'redirected' && why.row.location && hops < 25; hops++) {
    why = await whyUrl(sql, crawl, why.row.location);
  }
  const { scope, fixedScope } = crawl.settings;
  const [from, to] = [rootOf(seed), rootOf(why.url)];
  const isOtherSite = from.site !== to.site;
  const hasLeft = {
    all: false,
    domain: from.domain !== to.domain,
    host: isOtherSite,
    prefix: isOtherSite || !to.folder.startsWith(from.folder),
  };
  const widens = !fixedScope && hasLeft[scope];
  const redirect =
    why.url === seed ? '' : ` redirects to ${readableUrl(why.url)}${widens ? ', which widened the scope' : ''}`;
  return { line: `Seed ${readableUrl(seed)}${redirect}: ${why.sentence}`, widens };
}

/** Says when a seed widened the scope, and why there are so few pages if there are. */
export async function explanationLines(sql: Sql, crawl: Crawl, status: CrawlStatus): Promise<string[]> {
  const { counts, seeds, needsJavaScript, nofollow } = status;
  const isThin = counts.done < THIN * Math.max(seeds, 1) && (status.reason === null || counts.done === 0);
  const fates = [];
  for (const seed of await someSeeds(sql, crawl.id, 2 * MAX_SHOWN)) fates.push(await fateOf(sql, crawl, seed));
  const lines = fates.filter(({ widens }) => isThin || widens).map(({ line }) => line);
  if (!isThin) return lines;
  if (seeds > fates.length) lines.push(`\`why\` tells of the other ${counted(seeds - fates.length, 'seed')}.`);
  for (const { host, urls, scope } of await mostLeftOutHosts(sql, crawl.id, MAX_SHOWN)) {
    lines.push(`The scope left out ${counted(urls, 'URL')} on ${host}; --scope ${scope} admits them.`);
  }
  if (needsJavaScript > 0) {
    lines.push(
      `${counted(needsJavaScript, 'page')} had scripts but next to no text or links: the site seems to need JavaScript, which crawlfleet does not run. Try --sitemaps.`,
    );
  }
  if (nofollow > 0) lines.push(`${counted(nofollow, 'page')} said nofollow, so those links were not followed.`);
  return lines;
}
