import { KINDS, SCREENSHOT_TYPE, type Capture } from '@crawlfleet/model';
import { stableNameOf } from './file-names.ts';
import type { FolderContents, FolderEntry } from './folder.ts';
import type { ExportOptions } from './options.ts';
import { allRows, BYTES_MISSING, captureOf, type Source } from './source.ts';

export function screenshotOf(capture: Capture | null | undefined): Uint8Array | undefined {
  return capture?.attachments?.find(({ type }) => type === SCREENSHOT_TYPE)?.bytes;
}

/** A picture of each page. The index also names the pages that have none, and says why. */
export function screenshotFiles(source: Source, { filter }: ExportOptions): FolderContents {
  const { name: crawlName, settings } = source.crawl;
  async function* entries(): AsyncIterable<FolderEntry> {
    for await (const rows of allRows(source, filter)) {
      for (const stored of rows) {
        source.signal?.throwIfAborted();
        const { url, title, state, kind, rendered, fetchedAt, charset } = stored.row;
        if (state !== 'done' || !KINDS[kind].isDocument || charset === null) continue;
        const capture = rendered ? await captureOf(source, stored) : undefined;
        const picture = screenshotOf(capture);
        const file = picture ? { name: stableNameOf(url, 'jpg'), bytes: picture } : null;
        const cause = rendered
          ? 'It was rendered without a screenshot.'
          : 'It was not rendered, so it has no screenshot.';
        const advice = settings.screenshots ? '' : ` To take one: crawlfleet recrawl ${crawlName} --screenshots`;
        const problem = capture === null ? BYTES_MISSING : { code: 'no_screenshot', message: cause + advice };
        if (!file) source.onNote?.({ url, ...problem });
        yield { file, indexRow: [url, file?.name, title, fetchedAt, file ? null : problem.message] };
      }
    }
  }
  return { indexColumns: ['url', 'file', 'title', 'fetchedAt', 'note'], entries: entries() };
}
