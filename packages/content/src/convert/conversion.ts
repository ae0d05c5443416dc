import type { Problem } from '@crawlfleet/model';

/** A document's content as HTML, and what it says of itself. */
export interface Conversion {
  html: string;
  title?: string;
  lang?: string;
  author?: string;
  created?: string;
  /** Why some or all of its content is missing. */
  note?: Problem;
}

/** For a library's WebAssembly memory, which V8's heap limit does not cover. */
export const MAX_MEMORY_MB = 512;
/** Of the HTML. A few kilobytes of a compressed file can stand for any amount of text. */
export const MAX_LENGTH = 20_000_000;

const unread = (code: string, message: string): Conversion => ({ html: '', note: { code, message } });

export const ENCRYPTED = unread('encrypted', 'The document is encrypted, and needs a password.');
export const unreadable = (cause: string): Conversion =>
  unread('unreadable', `The document could not be read (${cause}).`);

export const TOO_LONG: Problem = {
  code: 'cut',
  message: `The document has over ${MAX_LENGTH / 1e6} million characters of text and markup, so only its start was read.`,
};

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '"': '&quot;' };
export const escapeHtml = (text: string): string => text.replace(/[&<"]/g, (character) => ENTITIES[character]!);
