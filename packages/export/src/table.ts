import { ROW_FIELDS, type RowField } from '@crawlfleet/model';
import { stringify } from 'csv-stringify/sync';
import type { Values } from './rows.ts';

const FIELDS: Record<string, RowField> = ROW_FIELDS;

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

export async function* writeJsonLines(batches: AsyncIterable<Values[]>): AsyncIterable<string> {
  for await (const rows of batches) yield rows.map((values) => `${JSON.stringify(values)}\n`).join('');
}

export async function* writeCsv(batches: AsyncIterable<Values[]>, columns: string[]): AsyncIterable<string> {
  yield csvHeader(columns);
  for await (const rows of batches)
    yield csvLines(rows.map((values) => columns.map((column) => cellOf(column, values[column]))));
}

function cellOf(column: string, value: unknown): unknown {
  if (FIELDS[column]?.type === 'json' && value !== null) return JSON.stringify(value);
  return Array.isArray(value) ? value.join('\n') : value;
}
