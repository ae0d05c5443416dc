import { unpackCapture } from '@crawlfleet/archive';
import { loadDocuments, type ContentSettings } from '@crawlfleet/content';
import { messageOf, type Span } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { textEntryOf, type PageText, type PageWithUrl, type TextEntry } from '@crawlfleet/search';
import type { Enter } from '../limits.ts';

/** A thread stops reading past entries of so many characters, which bounds a commit's time and memory. */
const MAX_COMMIT_LENGTH = 4_000_000;

/** Pages' entries in the full-text index. A warning says why some of a page cannot be searched for. */
export async function* readTexts(
  pages: (PageWithUrl & { span: Span | null })[],
  { settings, segment }: { settings: ContentSettings; segment: Uint8Array | null },
  enter: Enter,
): AsyncIterable<TextEntry & { warning?: string }> {
  const { PageDocument } = await loadDocuments();
  let length = 0;
  for (const { span, ...page } of pages) {
    let content: PageText = {};
    let warning: string | undefined;
    try {
      enter('content');
      if (!span || !segment) throw new Error('its bytes are not stored, or stopped the parser');
      const body = new Body(unpackCapture(segment.subarray(span.offset, span.offset + span.length)), settings);
      const document = await PageDocument.open(body, () => enter('document'));
      enter('content');
      if (body.isPage || document.converted) content = document.mainContent(['text', 'headings', 'sections'], settings);
    } catch (error) {
      warning = `The page can be found only by its title and URL (${messageOf(error)}).`;
      enter('page');
    }
    const entry = textEntryOf(page, content);
    const tooMany = `The page has too many different words, so its last ${entry.keysLeftOut} cannot be searched for.`;
    yield { ...entry, warning: entry.keysLeftOut > 0 ? tooMany : warning };
    length += entry.terms.length + entry.sequence.length + entry.body.length;
    if (length >= MAX_COMMIT_LENGTH) return;
  }
}
