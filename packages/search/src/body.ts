// What is kept of a page for snippets: its text, and where its sections begin.
import { deflateRawSync, inflateRawSync } from 'node:zlib';

export interface TextSection {
  /** Begins with its heading. */
  text: string;
  /** A URL's fragment, without the `#`. */
  anchor: string | null;
}

/** No UTF-8 has this byte. After it, if the page has anchors, comes each section's length and anchor, as JSON. */
const END_OF_TEXT = 0xff;
const BETWEEN_SECTIONS = '\n\n';

/** `text` is the sections' texts, with a blank line between them. */
export function packBody(text: string, sections: TextSection[] = []): Buffer {
  const parts = [Buffer.from(text)];
  if (sections.some(({ anchor }) => anchor !== null)) {
    const places = sections.map((section) => [section.text.length, section.anchor]);
    parts.push(Buffer.of(END_OF_TEXT), Buffer.from(JSON.stringify(places)));
  }
  return deflateRawSync(Buffer.concat(parts), { level: 1 });
}

export function unpackBody(body: Uint8Array): TextSection[] {
  const bytes = inflateRawSync(body);
  const end = bytes.indexOf(END_OF_TEXT);
  if (end === -1) return [{ text: bytes.toString(), anchor: null }];
  const text = bytes.toString('utf8', 0, end);
  let next = 0;
  return (JSON.parse(bytes.toString('utf8', end + 1)) as [number, string | null][]).map(([length, anchor]) => {
    const start = next;
    next += length + BETWEEN_SECTIONS.length;
    return { text: text.slice(start, start + length), anchor };
  });
}
