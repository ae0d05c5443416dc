import { loadMainContent } from '@crawlfleet/content';
import { decodePage } from '@crawlfleet/reader';
import { streamRows, type StoredRow } from '@crawlfleet/store';
import { stringify } from 'csv-stringify/sync';
import type { ExportOptions } from './options.ts';
import { captureOf, type Source } from './source.ts';

type Values = Record<string, unknown>;

/** The byte order mark is how Excel knows that a file is UTF-8. */
export function csvHeader(columns: string[]): string {
  return `\ufeff${csvLines([columns])}`;
}

/** A cell that a spreadsheet would run as a formula starts with an apostrophe. */
export function csvLines(rows: unknown[][]): string {
  return stringify(rows, {
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
    escape_formulas: true,
    cast: { boolean: String },
  });
}

async function contentOf(source: Source, stored: StoredRow, forms: string[]): Promise<Values | null> {
  const { mainContent } = await loadMainContent();
  const capture = await captureOf(source, stored);
  const page = capture && decodePage(capture, source.crawl.settings);
  return page && mainContent(page.html, stored.row.url, forms);
}

function pick({ row, links }: StoredRow, content: Values | null, columns: string[]): Values {
  const values: Values = { ...row, links, ...content };
  for (const [name, matches] of Object.entries(row.fields ?? {})) values[`fields.${name}`] = matches;
  return Object.fromEntries(columns.map((column) => [column, values[column] ?? null]));
}

/** JSON Lines or CSV, in pieces of bounded size. */
export async function* exportTable(
  source: Source,
  { format, filter, columns, extras }: ExportOptions,
): AsyncIterable<string> {
  const forms = extras.filter((extra) => extra !== 'links');
  const write = (rows: Values[]): string =>
    format === 'csv'
      ? csvLines(rows.map((values) => columns.map((column) => cellOf(values[column]))))
      : rows.map((values) => `${JSON.stringify(values)}\n`).join('');
  if (format === 'csv') yield csvHeader(columns);
  for await (const rows of streamRows(source.database, source.crawl.id, filter, { links: extras.includes('links') })) {
    if (forms.length === 0) yield write(rows.map((stored) => pick(stored, null, columns)));
    else for (const stored of rows) yield write([pick(stored, await contentOf(source, stored, forms), columns)]);
  }
}

function cellOf(value: unknown): unknown {
  return Array.isArray(value) ? value.join('\n') : value;
}
