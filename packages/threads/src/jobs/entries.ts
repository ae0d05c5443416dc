import { messageOf } from '@crawlfleet/model';
import { textEntryOf, type PageWithUrl, type TextEntry } from '@crawlfleet/search';
import type { Enter } from '../limits.ts';
import type { ReadText } from './texts.ts';

/** A thread stops past entries of so many characters, which bounds a commit's time and memory. */
const MAX_COMMIT_LENGTH = 4_000_000;

/** Pages' entries in the full-text index. A warning says why some of a page cannot be searched for. */
export async function* makeEntries(
  pages: { page: PageWithUrl; content: ReadText }[],
  _input: object,
  enter: Enter,
): AsyncIterable<TextEntry & { warning?: string }> {
  let length = 0;
  for (let { page, content } of pages) {
    try {
      enter('content');
    } catch (error) {
      content = { problem: messageOf(error) };
      enter('page');
    }
    const entry = textEntryOf(page, content);
    const noText = content.problem && `The page can be found only by its title and URL (${content.problem}).`;
    const tooMany = `The page has too many different words, so its last ${entry.keysLeftOut} cannot be searched for.`;
    yield { ...entry, warning: entry.keysLeftOut > 0 ? tooMany : noText };
    length += entry.terms.length + entry.sequence.length + entry.body.length;
    if (length >= MAX_COMMIT_LENGTH) return;
  }
}
