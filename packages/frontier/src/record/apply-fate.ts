import { toJson } from '@crawlfleet/model';
import { budgetChange, type Fate, type Result } from '@crawlfleet/rules';
import { CrawlChanges } from '../crawl-changes.ts';
import { countPage } from '../pages.ts';
import type { ReadUrl } from './write-pages.ts';

/** Brings the counters, the host's queue and the frontier in line with a URL's fate. */
export function applyFate(changes: CrawlChanges, url: ReadUrl, { outcome, parsed }: Result, { is, page }: Fate): void {
  countPage(changes, url.host, url.page, -1);
  countPage(changes, url.host, page, 1);
  const pages = budgetChange(outcome, url.page, page);
  if (pages !== 0) changes.queueOf(url.host).pages += pages;

  if (outcome.state === 'reparse') {
    if (outcome.run !== changes.crawl.reparses) return;
    if (is === 'lost') changes.count('reparse', 'missing', 1);
    if (is !== 'reread') return;
    if (!page?.kind) changes.count('reparse', 'pages', 1);
    if (page?.title !== url.page?.title) changes.count('reparse', 'titles', 1);
    const [before, after] = [url.page, page].map((row) => toJson([row?.fields ?? null, row?.data ?? null]));
    if (before !== after) changes.count('reparse', 'records', 1);
    return;
  }
  changes.count('total', 'pending', -1);
  if (is === 'settled') {
    changes.count('total', 'settled', 1);
    const isFirst = url.page?.kind !== page?.kind;
    if (isFirst && parsed && parsed !== 'missing' && !parsed.challenge)
      changes.count('total', 'refusedLinks', parsed.refusedLinks);
  } else if (!url.inFrontier) {
    const { id: urlId, host, kind, depth } = url;
    const { attempts, cash } = outcome;
    changes.enqueue({ urlId, host, kind, depth, attempts, cash, revisit: outcome.revisit && outcome.kind === kind });
  }
}
