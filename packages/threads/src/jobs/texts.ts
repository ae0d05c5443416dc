import { unpackCapture } from '@crawlfleet/archive';
import { loadDocuments, type ContentSettings } from '@crawlfleet/content';
import { messageOf, type Span } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import type { PageText } from '@crawlfleet/search';
import type { Enter } from '../limits.ts';

/** A thread stops reading past so many characters of text, which bounds a task's memory. */
const MAX_TASK_LENGTH = 2_000_000;

export interface ReadText extends PageText {
  /** Why it has no text. */
  problem?: string;
}

/** Pages' main content, for the full-text index. */
export async function* readTexts(
  spans: (Span | null)[],
  { settings, segment }: { settings: ContentSettings; segment: Uint8Array | null },
  enter: Enter,
): AsyncIterable<ReadText> {
  const { PageDocument } = await loadDocuments();
  let length = 0;
  for (const span of spans) {
    let content: ReadText = {};
    try {
      enter('content');
      if (!span || !segment) throw new Error('its bytes are not stored, or stopped the parser');
      const body = new Body(unpackCapture(segment.subarray(span.offset, span.offset + span.length)), settings);
      const document = await PageDocument.open(body, () => enter('document'));
      enter('content');
      if (body.isPage || document.converted) content = document.mainContent(['text', 'headings', 'sections'], settings);
    } catch (error) {
      content = { problem: messageOf(error) };
    }
    yield content;
    length += content.text?.length ?? 0;
    if (length >= MAX_TASK_LENGTH) return;
  }
}
