import { checkContentSelectors } from '@crawlfleet/content';
import { pagesWithContent } from './duplicates/duplicates.ts';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';

/** A piece of a page's Markdown, for a retrieval index. */
export type ExportedChunk = {
  /** With the `#anchor` of its section, if that has one. */
  url: string;
  /** The page's. */
  title: string | null;
  /** Those that it lies under, outermost first. */
  headings: string[];
  markdown: string;
  /** Only if the page did not get its usual content. */
  contentNote?: string;
};

/** A page's chunks at a time. A bad selector is refused before the first is asked for. */
export async function exportChunks(source: Source, options: ExportOptions): Promise<AsyncIterable<ExportedChunk[]>> {
  await checkContentSelectors(options.selectors);
  return pageChunks(source, options);
}

async function* pageChunks(source: Source, options: ExportOptions): AsyncIterable<ExportedChunk[]> {
  for await (const { row, content, duplicate } of pagesWithContent(source, options)) {
    if (duplicate) continue;
    const { chunks = [], contentNote } = content;
    yield chunks.map(({ anchor, headings, markdown }) => ({
      url: anchor === null ? row.url : `${row.url.split('#')[0]}#${anchor}`,
      title: row.title,
      headings,
      markdown,
      ...(contentNote && { contentNote }),
    }));
  }
}
