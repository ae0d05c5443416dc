// What spends --max-pages, and the same limits for a host and a domain: a page, sitemap or feed that is `done`.
import { KINDS, type Outcome, type Settings, type UrlKind } from '@crawlfleet/model';
import type { Page } from './page.ts';

/** A URL that can be fetched when the budget is spent: it has paid already, or its kind never does. */
export function isFree({ kind, revisit }: { kind: UrlKind; revisit?: boolean }): boolean {
  return revisit === true || !KINDS[kind].inBudget;
}

/** An outcome holds a place in the budget from its release until it is recorded, since only parsing shows if it is a page. */
export function reservesBudget(outcome: Outcome): boolean {
  return outcome.state === 'done' && !isFree(outcome);
}

export function spendsBudget(page: Pick<Page, 'state' | 'kind'> | null): boolean {
  return page?.state === 'done' && KINDS[page.kind ?? 'page'].inBudget;
}

/** What recording an outcome adds to its host's pages: the row takes the place of the reservation. */
export function budgetChange(outcome: Outcome, before: Page | null, after: Page | null): number {
  return Number(spendsBudget(after)) - Number(spendsBudget(before)) - Number(reservesBudget(outcome));
}

/** All that are free, and as many of the others as a lease allows. */
export function withinAllowance<Url extends { isFree: boolean }>(urls: Url[], allowance: number): Url[] {
  let left = allowance;
  return urls.filter((url) => url.isFree || left-- > 0);
}

/** The limit that keeps a crawl from the rest of a host. */
export function exhaustedLimit(
  settings: Settings,
  { pages, domainPages, freeUrls }: Record<'pages' | 'domainPages' | 'freeUrls', number>,
): string | null {
  if (freeUrls > 0) return null;
  if (pages >= (settings.maxPagesPerHost ?? Infinity)) return 'maxPagesPerHost';
  return domainPages >= (settings.maxPagesPerDomain ?? Infinity) ? 'maxPagesPerDomain' : null;
}
