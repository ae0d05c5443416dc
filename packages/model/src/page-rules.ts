import { isDeepStrictEqual } from 'node:util';
import type { Problem } from './errors.ts';
import type { Change, Json, UrlState } from './rows.ts';

const MAX_REDIRECTS = 20;
const MAX_SITEMAP_LEVELS = 5;

/** A redirect loop or a page that reloads itself may end once a cookie is sent, so its URLs get this many attempts. */
export const MAX_COOKIE_LOOP_ATTEMPTS = 3;

export const REDIRECT_LOOP: Problem = { code: 'redirect_loop', message: 'Its redirects lead back to it.' };

/** Why a redirect is not followed, if it is not. `hops` counts the redirects in a row that led to its URL. */
export function redirectProblem(hops: number): Problem | undefined {
  if (hops < MAX_REDIRECTS) return undefined;
  return { code: 'too_many_redirects', message: `It is the end of over ${MAX_REDIRECTS} redirects in a row.` };
}

/** Whether to fetch the children of a sitemap index that lies under `hops` other indexes. */
export function followsSitemapIndex(hops: number): boolean {
  return hops < MAX_SITEMAP_LEVELS;
}

export interface PageVersion {
  state: UrlState;
  status?: number | null;
  digest?: string | null;
  textHash?: string | null;
  /** Its `--extract` fields and its plug-in's record. */
  extracted?: Json;
  /** Stands for the code, settings and plug-in that it was read with. */
  readWith?: string | null;
  rendered?: boolean;
}

const AFTER_DONE: Record<Exclude<UrlState, 'done'>, Change> = {
  queued: 'changed',
  skipped: 'changed',
  redirected: 'changed',
  failed: 'unreachable',
  blocked: 'unreachable',
};

/** How a recrawl found a page, compared with its stored version. */
export function changeOf(before: PageVersion | null, after: PageVersion): Change | null {
  if (before?.state !== 'done') return after.state === 'done' ? 'new' : null;
  if (after.state === 'done') return isSameContent(before, after) ? 'unchanged' : 'changed';
  return after.status === 404 || after.status === 410 ? 'gone' : AFTER_DONE[after.state];
}

/** A difference that comes from how the versions were read is no change of the page. */
function isSameContent(before: PageVersion, after: PageVersion): boolean {
  // The same body may have loaded other data.
  const isSameBody = before.digest === after.digest && !(before.rendered && after.rendered);
  const isSameText = before.textHash === after.textHash;
  if (before.readWith !== after.readWith || before.rendered !== after.rendered) return isSameBody || isSameText;
  // Records of one body differ only by what a plug-in adds to them, such as the time.
  return isSameText && (isSameBody || isDeepStrictEqual(before.extracted, after.extracted));
}
