import type { Row } from '@crawlfleet/model';
import { pagesWithContent } from './duplicates/duplicates.ts';
import { stableNameOf } from './file-names.ts';
import type { FolderContents, FolderEntry } from './folder.ts';
import type { ExportOptions } from './options.ts';
import type { Source } from './source.ts';

/** JSON leaves these as they are. YAML forbids them, or takes them for the end of a line. */
const UNSAFE_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Each page's content in a file. The index also names the pages that have none. */
export function markdownFiles(source: Source, options: ExportOptions): FolderContents {
  async function* entries(): AsyncIterable<FolderEntry> {
    for await (const { row, content, duplicate } of pagesWithContent(source, options)) {
      const { markdown, contentNote } = content;
      const file =
        markdown === undefined || duplicate
          ? null
          : { name: stableNameOf(row.url, 'md'), bytes: `${frontMatter(row, contentNote)}\n${markdown}\n` };
      yield { file, indexRow: [row.url, file?.name, row.title, contentNote, duplicate?.duplicateOf] };
    }
  }
  return { indexColumns: ['url', 'file', 'title', 'contentNote', 'duplicateOf'], entries: entries() };
}

function frontMatter(row: Row, contentNote: string | undefined): string {
  const { url, title, description, lang, canonical, fetchedAt, noindex, truncated } = row;
  const lines = Object.entries({ url, title, description, lang, canonical, fetchedAt, noindex, truncated, contentNote })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}: ${yamlScalar(value)}\n`);
  return `---\n${lines.join('')}---\n`;
}

/** Text is always in quotes and on one line, so a page can add no key and change no type. */
function yamlScalar(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(UNSAFE_IN_YAML, escape);
}
