// What a thread of `content-threads.ts` runs.
import { loadMainContent } from '@crawlfleet/content';
import { mediaTypeOf, messageOf, type Capture, type Problem, type Settings } from '@crawlfleet/model';
import { decodePage, decodeText, openBody } from '@crawlfleet/reader';
import type { ContentForm } from './options.ts';

export interface ContentTask {
  capture: Capture;
  url: string;
  forms: ContentForm[];
  settings: Pick<Settings, 'encoding' | 'maxSize' | 'content' | 'drop'>;
  /** Why the page is to be read as plain text. */
  plainBecause?: string;
}

export interface PageContent {
  text?: string;
  markdown?: string;
  note?: Problem;
}

const EMPTY: Problem = { code: 'empty', message: 'Its content has no text.' };

export default async function readContent(task: ContentTask): Promise<PageContent> {
  const page = decodePage(task.capture, task.settings);
  const content = page ? await readMarkup(page, task) : readOtherType(task);
  return content.note || task.forms.some((form) => content[form]) ? content : { ...content, note: EMPTY };
}

async function readMarkup(page: { html: string; isXhtml: boolean }, task: ContentTask): Promise<PageContent> {
  const { mainContent, plainContent } = await loadMainContent();
  const { url, forms, settings, plainBecause } = task;
  const fallbackNote = (reason: string): Problem => ({ code: 'fallback', message: `${reason}.` });
  const plain = (cause: string): PageContent => ({
    ...plainContent(page.html, url, forms),
    note: fallbackNote(`${cause}, so all its text is given, plain`),
  });
  if (plainBecause) return plain(plainBecause);
  try {
    const { fallback, ...content } = mainContent(page.html, url, forms, { ...settings, isXhtml: page.isXhtml });
    return fallback ? { ...content, note: fallbackNote(fallback) } : content;
  } catch (error) {
    // One page must not cost an export all the others.
    return plain(`Its content could not be read (${messageOf(error)})`);
  }
}

function readOtherType({ capture, settings, forms }: ContentTask): PageContent {
  const { essence } = mediaTypeOf(capture.headers);
  if (essence !== 'text/plain' && essence !== 'text/markdown') {
    const message = `Its bytes are not HTML, plain text or Markdown; its type is ${essence ?? 'not given'}.`;
    return { note: { code: 'not_text', message } };
  }
  const { bytes, charset } = openBody(capture, settings);
  const text = decodeText(bytes, charset).trimEnd();
  const isCode = essence === 'text/plain' && text !== '' && forms.includes('markdown');
  return { text, markdown: isCode ? fenced(text) : text };
}

function fenced(text: string): string {
  const longestRun = (text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}
