import { counted, renderingNotes, type Capture, type Problem, type Row, type Settings } from '@crawlfleet/model';
import type { Page } from '@crawlfleet/rules';

/** The row that a crawl would store for a seed. */
export function rowOf(url: string, referrer: string | null, page: Page): Row {
  return {
    url,
    state: page.state,
    status: page.status ?? null,
    title: page.title ?? null,
    depth: 0,
    referrer,
    contentType: page.contentType ?? null,
    charset: page.charset ?? null,
    charsetSource: (page.charsetSource ?? null) as Row['charsetSource'],
    bytes: page.bytes ?? null,
    truncated: page.truncated,
    fetchedAt: page.fetchedAt ?? null,
    attempts: page.attempts,
    location: page.location ?? null,
    error: page.code ? `${page.code}: ${page.message}` : null,
    canonical: page.canonical ?? null,
    lang: page.lang ?? null,
    digest: page.digest ?? null,
    change: null,
    fields: page.fields ?? null,
    data: page.data ?? null,
    dataError: page.dataError ?? null,
    rendered: page.rendered,
    noindex: page.noindex,
    description: page.description ?? null,
    kind: 'page',
  };
}

/** What a crawl would say in `status` and `why`, which a scrape does not have. */
export function notesOf(page: Page, capture: Capture | null, { render }: Settings): Problem[] {
  const all = renderingNotes(page.rendering ?? {});
  if (page.needsJavascript && render === 'never')
    all.push({ code: 'needs_javascript', message: 'It seems to need JavaScript, which --render auto runs.' });
  if (page.state === 'done' && page.truncated && (capture?.truncated || !page.rendering?.truncated)) {
    const message = `It was cut at its size limit, after ${counted(page.bytes ?? 0, 'byte')} as sent. Raise --max-size or --max-document-size.`;
    all.push({ code: 'truncated', message });
  }
  return all;
}
