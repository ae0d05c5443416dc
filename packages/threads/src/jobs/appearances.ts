import { unpackCapture } from '@crawlfleet/archive';
import { loadDocuments, type ContentSettings } from '@crawlfleet/content';
import type { Appearance, Span } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import type { Enter } from '../limits.ts';

/** Null for what is not HTML, or is too much for a tree. A recrawl then compares all of its text. */
export async function* readAppearances(
  spans: Span[],
  { settings, segment }: { settings: ContentSettings; segment: Uint8Array | null },
  enter: Enter,
): AsyncIterable<Appearance | null> {
  const { PageDocument } = await loadDocuments();
  for (const { offset, length } of spans) {
    let appearance: Appearance | null;
    try {
      enter('content');
      const body = segment && new Body(unpackCapture(segment.subarray(offset, offset + length)), settings);
      appearance = body && PageDocument.unconverted(body).appearance(settings);
    } catch {
      appearance = null;
    }
    yield appearance;
  }
}
