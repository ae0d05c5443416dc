interface FormatFacts {
  /** Its name in a menu. */
  label: string;
  /**
   * `table`: text with a line for each row. `lines`: other text.
   * `binary`: not for a terminal. `folder`: many files, or a tar archive.
   */
  shape: 'table' | 'lines' | 'binary' | 'folder';
  /** Of a download. */
  extension: string;
  mediaType: string;
}

/** In the order of the dashboard's menu. The compiler asks for the writer of a new format. */
export const EXPORT_FORMATS = {
  csv: { label: 'CSV, for spreadsheets', shape: 'table', extension: 'csv', mediaType: 'text/csv; charset=utf-8' },
  jsonl: { label: 'JSON Lines', shape: 'table', extension: 'jsonl', mediaType: 'application/x-ndjson' },
  warc: { label: 'WARC, for archives', shape: 'binary', extension: 'warc.gz', mediaType: 'application/gzip' },
  wacz: { label: 'WACZ, for ReplayWeb.page', shape: 'binary', extension: 'wacz', mediaType: 'application/wacz' },
  files: { label: 'Files, as a tar archive', shape: 'folder', extension: 'tar', mediaType: 'application/x-tar' },
  markdown: { label: 'Markdown, as a tar archive', shape: 'folder', extension: 'tar', mediaType: 'application/x-tar' },
  screenshots: {
    label: 'Screenshots, as a tar archive',
    shape: 'folder',
    extension: 'tar',
    mediaType: 'application/x-tar',
  },
  chunks: {
    label: 'Chunks, for a retrieval index',
    shape: 'lines',
    extension: 'jsonl',
    mediaType: 'application/x-ndjson',
  },
} as const satisfies Record<string, FormatFacts>;

export type ExportFormat = keyof typeof EXPORT_FORMATS;

export const EXPORT_FORMAT_NAMES = Object.keys(EXPORT_FORMATS) as ExportFormat[];
export const DEFAULT_EXPORT_FORMAT: ExportFormat = 'jsonl';

/** What `--with` can add to a row. */
export const EXTRAS = ['links', 'text', 'markdown', 'metadata'] as const;
export type Extra = (typeof EXTRAS)[number];

/** In characters. The least leaves room for a fence or a table's header around some text. */
export const CHUNK_SIZE = { least: 100, usual: 2000, most: 1_000_000 };

const withoutGzip = (name: string): string => name.toLowerCase().replace(/\.gz$/, '');

/** Whether a file's name ends in a format's extension, in any letter case and with or without `.gz`. */
export function hasExtensionOf(format: ExportFormat, file: string): boolean {
  return withoutGzip(file).endsWith(`.${withoutGzip(EXPORT_FORMATS[format].extension)}`);
}

/** Of formats that share an extension, the first. */
export function formatOfFile(file: string): ExportFormat {
  return EXPORT_FORMAT_NAMES.find((format) => hasExtensionOf(format, file)) ?? DEFAULT_EXPORT_FORMAT;
}
