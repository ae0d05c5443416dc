import { checkContentSelectors } from '@crawlfleet/content';
import { KINDS } from '@crawlfleet/model';
import { withContent } from './content.ts';
import type { ExportOptions } from './options.ts';
import { allRows, type Source } from './source.ts';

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
  for await (const rows of allRows(source, options.filter)) {
    source.signal?.throwIfAborted();
    const done = rows.filter(({ row }) => row.state === 'done' && KINDS[row.kind].isFollowed);
    for await (const { row, content } of withContent(source, done, options)) {
      source.signal?.throwIfAborted();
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
}
