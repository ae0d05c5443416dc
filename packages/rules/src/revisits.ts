import {
  recordedKind,
  type Answer,
  type Capture,
  type SegmentKey,
  type Settings,
  type Span,
  type UrlKind,
} from '@crawlfleet/model';
import type { Page } from './page.ts';
import { readWithOf } from './reading.ts';

/** What a conditional request sends. */
export type Validators = Pick<Answer, 'etag' | 'lastModified'>;

/** What a URL's row says of how to fetch it again. */
export interface LastVisit extends Pick<
  Page,
  | 'kind'
  | 'state'
  | 'etag'
  | 'lastModified'
  | 'truncated'
  | 'needsJavascript'
  | 'rendering'
  | 'readWith'
  | 'dataError'
  | 'digest'
> {
  /** Null if its bytes have been dropped. */
  record: StoredRecord | null;
}

type StoredRecord = SegmentKey & Span & { segmentId: number };

/** A response in the archive, which a revisit that gets the same again need not store. */
export type StoredResponse = StoredRecord & Pick<Page, 'digest' | 'truncated'>;

/** A revisit fetches a URL that has a good row. What it was as another kind is no earlier version of it. */
export function isRevisit(kind: UrlKind, page: Pick<Page, 'kind' | 'state'> | null): boolean {
  return page?.state === 'done' && page.kind === recordedKind(kind);
}

/** Whether the row would come out as it is, were the same response read again. */
function isUpToDate(kind: UrlKind, page: LastVisit, settings: Settings): boolean {
  if (!isRevisit(kind, page) || page.dataError || page.readWith !== readWithOf(settings)) return false;
  const { render } = settings;
  // In a browser, the same bytes may load other data.
  const isRendered = render === 'always' || (render === 'auto' && (page.needsJavascript || Boolean(page.rendering)));
  return !isRendered || page.kind !== null;
}

/** Null unless a 304 would prove that the row is still right, and leave it with all of its bytes. */
export function validatorsFor(kind: UrlKind, page: LastVisit | null, settings: Settings): Validators | null {
  if (!page?.record || page.truncated || !isUpToDate(kind, page, settings)) return null;
  return { etag: page.etag ?? null, lastModified: page.lastModified ?? null };
}

/** Undefined unless the same response again would prove that the row is still right. */
export function storedResponseOf(
  kind: UrlKind,
  page: LastVisit | null,
  settings: Settings,
): StoredResponse | undefined {
  if (!page?.record || !isUpToDate(kind, page, settings)) return undefined;
  return { ...page.record, digest: page.digest, truncated: page.truncated };
}

/** The headers that a row or an export is made from. The validators are not among them, since the row takes the new ones. */
const READ_HEADER = /^(?:content-(?:type|language|disposition|range)|x-robots-tag|link|refresh)$/i;
/** Those that say only when and how a response was sent. */
const DELIVERY_HEADER =
  /^(?:date|age|expires|etag|last-modified|set-cookie|connection|keep-alive|content-length|(?:content|transfer)-encoding|server-timing|cf-ray|x-request-id)$/i;

/** Whether a stored response can stand for a new one that has the same body. */
export function canStandFor(stored: Capture, fresh: Capture, { plugin, keepBytes }: Settings): boolean {
  // Each use renews the whole segment, with the outdated pages in it. Without an end to that they would never be dropped.
  const age = Date.parse(fresh.fetchedAt) - Date.parse(stored.fetchedAt);
  if (keepBytes !== null && Math.abs(age) >= keepBytes / 2) return false;
  // A plug-in may read any header, such as one that counts the pages of a list.
  const counts = (name: string): boolean => (plugin ? !DELIVERY_HEADER.test(name) : READ_HEADER.test(name));
  const [before, after] = [stored, fresh].map(({ headers }) =>
    headers
      .filter(([name]) => counts(name))
      .map(([name, value]) => [name.toLowerCase(), value] as const)
      .toSorted(([one], [other]) => one.localeCompare(other))
      .join('\n'),
  );
  return stored.status === fresh.status && before === after;
}
