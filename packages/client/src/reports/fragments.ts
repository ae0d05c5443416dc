// Links with a `#fragment`. The graph has none, so they come from the bytes of the pages that are marked as having some.
import type { Source } from '@crawlfleet/export';
import { counted, headerValues, type LinkProblem } from '@crawlfleet/model';
import { IdSet, storedPages, urlIdsOf, type StoredPage } from '@crawlfleet/queries';
import { readFragments, type FragmentLink } from '@crawlfleet/reader';
import { withoutSessionId } from '@crawlfleet/url';
import { chainsOf, type Chain } from './chains.ts';
import { judgeOf, type FragmentJudge, type Target } from './fragment-verdict.ts';
import { Scratch } from './scratch.ts';
import { inBatches, select } from './select.ts';
import type { Site } from './site.ts';
import { isMaskedAddress, verdictOn, type VerdictKind } from './verdict.ts';

/** Enough to hide most of a far archive's latency, and few enough to hold their bytes. */
const PAGES_AT_ONCE = 8;
const LINKS_AT_ONCE = 20_000;

interface Holder {
  id: number;
  url: string;
  links: FragmentLink[];
}

/** It checks every link before the first row, so that the notes are complete. No page is read twice. */
export async function fragmentProblems(
  source: Source,
  site: Site,
  kind: VerdictKind,
): Promise<{ notes: string[]; rows: Iterable<LinkProblem[]> }> {
  const ids = await select(source, 'withFragmentLinks', site.urls);
  const pages = new FragmentPages(source);
  const found = new Scratch<LinkProblem[]>();
  let notChecked = 0;
  try {
    await pages.read(ids, true);
    for (const holders of pages.holders(ids)) {
      const rows = new Map<number, LinkProblem[]>(holders.map(({ id }) => [id, []]));
      for await (const { holder, row, kind: its } of checkLinks(source, pages, holders)) {
        if (its === 'not-checked') notChecked++;
        if (its === kind) rows.get(holder.id)?.push(row);
      }
      for (const [id, ofPage] of rows) if (ofPage.length > 0) found.set(id, ofPage);
    }
  } finally {
    pages.close();
  }

  function* allRows(): Iterable<LinkProblem[]> {
    try {
      for (const id of ids) yield found.get(id) ?? [];
    } finally {
      found.close();
    }
  }
  const notes = [];
  if (kind === 'broken' && notChecked > 0)
    notes.push(`The #fragment of ${counted(notChecked, 'link')} was not checked. The report not-checked says why.`);
  if (pages.lost > 0)
    notes.push(
      `The #fragment links of ${counted(pages.lost, 'page')} were not checked, as the bytes are no longer stored.`,
    );
  return { notes, rows: allRows() };
}

type Finding = { holder: Holder; row: LinkProblem; kind: VerdictKind };

async function* checkLinks(source: Source, pages: FragmentPages, holders: Holder[]): AsyncIterable<Finding> {
  const byUrl = new Map<string, [Holder, FragmentLink][]>();
  for (const holder of holders) {
    for (const link of holder.links) {
      if (!byUrl.has(link.url)) byUrl.set(link.url, []);
      byUrl.get(link.url)?.push([holder, link]);
    }
  }
  // A stored URL may have lost a session ID.
  const urls = [...byUrl.keys()];
  const ids = await urlIdsOf(source.database, source.crawl.id, [...new Set([...urls, ...urls.map(withoutSessionId)])]);
  const chains = new Map<number, Chain>();
  for await (const batch of chainsOf(source, ids.values())) {
    // One that failed, is queued or was left out is told of as such.
    const answered = batch.filter((chain) => /^(?:done|skipped)$/.test(chain.end.state) && !verdictOn(chain));
    for (const chain of answered) chains.set(chain.start.id, chain);
  }
  await pages.read(new Set(Array.from(chains.values(), ({ end }) => end.id)), false);

  for (const [url, links] of byUrl) {
    const chain = chains.get(ids.get(url) ?? ids.get(withoutSessionId(url)) ?? -1);
    if (!chain) continue;
    const judge = pages.judgeOf(chain.end.id);
    const failed = links.flatMap(([holder, link]) => {
      const verdict = judge(link);
      return verdict ? { holder, link, verdict } : [];
    });
    const effect = failed.length > 0 && chain.after.length > 0 ? await redirectsEffect(source, chain) : 'keeps';
    if (effect === 'replaces') continue;
    for (const { holder, link, verdict } of failed) {
      const { kind, error } = (effect === 'keeps' ? undefined : judgeOf(effect)(link)) ?? verdict;
      const row: LinkProblem = {
        from: holder.url,
        url: `${chain.start.url}#${link.fragment}`,
        text: link.text,
        kind: 'page',
        status: chain.end.status,
        location: chain.after.at(-1) ?? null,
        error,
      };
      yield { holder, row, kind };
    }
  }
}

/** RFC 9110 §10.2.2: a link's fragment outlives a redirect, unless the `Location` has one of its own. */
async function redirectsEffect(
  { database, crawl, archives }: Source,
  { start, after }: Chain,
): Promise<'keeps' | 'replaces' | 'movesOn'> {
  const ids = await urlIdsOf(database, crawl.id, [start.url, ...after.slice(0, -1)]);
  for (const { status, record } of await storedPages(database, crawl.id, [...ids.values()])) {
    if ((status ?? 0) < 300) return 'movesOn';
    const response = record && (await archives.read(record));
    if (response && headerValues(response.headers, 'location')[0]?.includes('#')) return 'replaces';
  }
  return 'keeps';
}

/** What has been read from pages' bytes. */
class FragmentPages {
  /** Pages whose links could not be read. */
  lost = 0;
  readonly #source: Source;
  readonly #read = new IdSet();
  readonly #targets = new Scratch<Target>();
  readonly #holders = new Scratch<Holder>();

  constructor(source: Source) {
    this.#source = source;
  }

  async read(ids: Iterable<number>, keepsLinks: boolean): Promise<void> {
    const { database, crawl, signal } = this.#source;
    for (const batch of inBatches(ids)) {
      const unread = batch.filter((id) => !this.#read.has(id));
      const pages = await storedPages(database, crawl.id, unread);
      for (let start = 0; start < pages.length; start += PAGES_AT_ONCE) {
        signal?.throwIfAborted();
        await Promise.all(pages.slice(start, start + PAGES_AT_ONCE).map((page) => this.#readPage(page, keepsLinks)));
      }
    }
  }

  /** In batches of a bounded number of links. */
  *holders(ids: IdSet): Iterable<Holder[]> {
    let [batch, links]: [Holder[], number] = [[], 0];
    for (const id of ids) {
      const holder = this.#holders.get(id);
      if (!holder) continue;
      batch.push(holder);
      if ((links += holder.links.length) < LINKS_AT_ONCE) continue;
      yield batch;
      [batch, links] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  }

  judgeOf(id: number): FragmentJudge {
    return judgeOf(this.#targets.get(id) ?? 'notStored');
  }

  close(): void {
    this.#targets.close();
    this.#holders.close();
  }

  async #readPage(page: StoredPage, keepsLinks: boolean): Promise<void> {
    const { id, url, record } = page;
    this.#read.add(id);
    const capture = record && (await this.#source.archives.read(record));
    if (!capture) {
      if (keepsLinks) this.lost++;
      return;
    }
    const read = readFragments(capture, this.#source.crawl.settings);
    if (!read) return this.#targets.set(id, 'notHtml');
    const { anchors } = read;
    anchors.truncated ||= page.truncated;
    if (anchors.scripts) anchors.scripts.mayAddAny ||= page.needsJavaScript;
    const target = page.refreshes ? 'movesOn' : anchors;
    this.#targets.set(id, target);
    if (!keepsLinks) return;
    // Most lead to a place in the page itself, and need no look-up.
    const judge = judgeOf(target);
    const links = read.links.filter((link) => (link.url === url ? judge(link) : !isMaskedAddress(link.url)));
    if (links.length > 0) this.#holders.set(id, { id, url, links });
  }
}
