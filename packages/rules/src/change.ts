import { isDeepStrictEqual } from 'node:util';
import { toJson, type Change, type UrlState } from '@crawlfleet/model';
import type { Page } from './page.ts';
import { SOFT_404 } from './soft-404.ts';

const AFTER_DONE: Record<Exclude<UrlState, 'done'>, Change> = {
  queued: 'changed',
  skipped: 'changed',
  redirected: 'changed',
  failed: 'unreachable',
  blocked: 'unreachable',
};

/** How a recrawl found a page, compared with its stored version. A difference in how the two were read is no change. */
export function changeOf(before: Page | null, after: Page): Change | null {
  if (before?.state !== 'done') return after.state === 'done' ? 'new' : null;
  if (after.state === 'done') return isSameContent(before, after) ? 'unchanged' : 'changed';
  if (after.state === 'redirected' && after.digest && after.digest === before.digest) return 'unchanged';
  return isMissing(after) ? 'gone' : AFTER_DONE[after.state];
}

const isMissing = ({ status, code }: Page): boolean => status === 404 || status === 410 || code === SOFT_404;

function isSameContent(before: Page, after: Page): boolean {
  // The same body may have loaded other data.
  const isSameBody = before.digest === after.digest && !(before.rendered && after.rendered);
  // Without both appearances all the text counts, since a missed change is worse than a false one.
  const isSameText =
    before.appearance && after.appearance
      ? before.appearance.hash === after.appearance.hash
      : before.textHash === after.textHash;
  if (before.readWith !== after.readWith || before.rendered !== after.rendered) return isSameBody || isSameText;
  // Records of one body differ only by what a plug-in adds to them, such as the time.
  return isSameText && (isSameBody || isSameRecord(before, after));
}

/** What a failed hook or selector did not give is unknown, and so no change. */
function isSameRecord(...versions: [Page, Page]): boolean {
  return (['fields', 'data'] as const).every((part) => {
    // As it is once stored, where some characters are replaced.
    const [one, other] = versions.map((page): unknown => JSON.parse(toJson(page[part] ?? null)));
    return versions.some((page) => page.dataError && (page[part] ?? null) === null) || isDeepStrictEqual(one, other);
  });
}

/** If a hook or selector fails on a body that it has read before, the earlier record still holds. */
export function keepRecord(before: Page, after: Page): void {
  const isSameInput = before.digest === after.digest && before.readWith === after.readWith;
  if (isSameInput && after.dataError && !before.dataError && !before.rendered && !after.rendered)
    Object.assign(after, { fields: before.fields, data: before.data, dataError: null });
}

/** What a later round must not forget, if the one that found it was cancelled. */
export const NEWS: Change[] = ['new', 'changed', 'gone'];

/** Such a row is never erased, since its `change` would go with it. */
export const hasNews = ({ change }: Pick<Page, 'change'>): boolean => NEWS.some((news) => news === change);

/** A page may be visited twice before its `change` is cleared. Then it still says how it differs from the first version. */
export function changeSince(earlier: Change | null | undefined, found: Change | null): Change | null {
  if (!earlier || !NEWS.includes(earlier) || found === 'gone') return found;
  return earlier === 'gone' && found === 'new' ? 'changed' : earlier;
}
