// Makes the entries of the full-text index, within a parser's thread.
import { unpackCapture } from '@crawlfleet/archive';
import { loadMainContent } from '@crawlfleet/content';
import { messageOf } from '@crawlfleet/model';
import { decodePage } from '@crawlfleet/reader';
import { textEntryOf, type PageText } from '@crawlfleet/search';
import type { UnindexedPage } from '@crawlfleet/search-index';
import type { Progress } from './progress.ts';
import type { IndexTask, Report, Text } from './task.ts';

/** A thread stops reading past entries of so many characters, which bounds a commit's time and memory. */
const MAX_COMMIT_LENGTH = 4_000_000;

interface Content extends PageText {
  warning?: string;
}

async function contentOf({ settings, segment }: IndexTask, { url, span }: UnindexedPage): Promise<Content> {
  const { mainContent } = await loadMainContent();
  try {
    if (!span || segment.length === 0) throw new Error('its bytes are not stored, or stopped the parser');
    const page = decodePage(unpackCapture(segment.subarray(span.offset, span.offset + span.length)), settings);
    return page ? mainContent(page.html, url, ['text', 'headings'], { ...settings, isXhtml: page.isXhtml }) : {};
  } catch (error) {
    return { warning: `The page can be found only by its title and URL (${messageOf(error)}).` };
  }
}

async function textOf(task: IndexTask, page: UnindexedPage): Promise<Text> {
  const { warning, ...content } = await contentOf(task, page);
  const entry = textEntryOf(page, content);
  const tooMany = `The page has too many different words, so its last ${entry.keysLeftOut} cannot be searched for.`;
  return { ...entry, page, warning: entry.keysLeftOut > 0 ? tooMany : warning };
}

export async function readTexts(task: IndexTask, progress: Progress): Promise<Report> {
  const start = performance.now();
  const texts: Text[] = [];
  let length = 0;
  for (const [index, page] of task.pages.entries()) {
    progress.enterRecord(index);
    const text = await textOf(task, page);
    texts.push(text);
    length += text.terms.length + text.sequence.length + text.body.length;
    if (length >= MAX_COMMIT_LENGTH) break;
  }
  return { readings: [], traps: [], texts, seconds: (performance.now() - start) / 1000, isLast: true };
}
