import { recordedKind, type Answer, type Settings, type UrlKind } from '@crawlfleet/model';
import type { Page } from './page.ts';
import { readWithOf } from './reading.ts';

/** What a conditional request sends. */
export type Validators = Pick<Answer, 'etag' | 'lastModified'>;

/** What a URL's row says of how to fetch it again. */
export interface LastVisit extends Pick<
  Page,
  'kind' | 'state' | 'etag' | 'lastModified' | 'truncated' | 'needsJavascript' | 'rendering' | 'readWith' | 'dataError'
> {
  hasBytes: boolean;
}

/** A revisit fetches a URL that has a good row. What it was as another kind is no earlier version of it. */
export function isRevisit(kind: UrlKind, page: Pick<Page, 'kind' | 'state'> | null): boolean {
  return page?.state === 'done' && page.kind === recordedKind(kind);
}

/** Null unless a 304 would prove that the row is still right. */
export function validatorsFor(kind: UrlKind, page: LastVisit | null, settings: Settings): Validators | null {
  if (!page || !isRevisit(kind, page)) return null;
  // A 304 would leave it cut, without its bytes or its record, or as other settings read it.
  if (page.truncated || page.dataError || !page.hasBytes || page.readWith !== readWithOf(settings)) return null;
  const { render } = settings;
  // In a browser, the same bytes may load other data.
  const isRendered = render === 'always' || (render === 'auto' && (page.needsJavascript || Boolean(page.rendering)));
  return isRendered && page.kind === null ? null : { etag: page.etag ?? null, lastModified: page.lastModified ?? null };
}
