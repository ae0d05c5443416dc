import { ROW_FIELDS, type RowField } from '@crawlfleet/model';
import { stringify } from 'csv-stringify/sync';
import { isDataPath } from './options.ts';

export type Values = Record<string, unknown>;

const FIELDS: Record<string, RowField> = ROW_FIELDS;

/** With the full-width forms, which some East Asian spreadsheets take for the same. */
const FORMULA_START = /^[=+\-@\t\r＝＋－＠]/;
/** A sign alone, or one number with its unit. With no operator or bracket, nothing is computed or called. */
const SIGNED_NUMBER = /^[+-](?:\p{Sc}?[.,]?\d[\d.,\p{Zs}]*(?:e[+-]?\d+)?[\p{L}\p{Sc}\p{Zs}%°]*)?$/iu;
/** The space between two groups of digits is what keeps its hyphens from being read as subtraction. */
const PHONE_NUMBER = /^\+\d+ \(?\d[\d ().-]*$/;
const MAX_NUMBER_LENGTH = 64;

function isFormula(text: string): boolean {
  if (!FORMULA_START.test(text)) return false;
  return text.length > MAX_NUMBER_LENGTH || !(SIGNED_NUMBER.test(text) || PHONE_NUMBER.test(text));
}

/** The byte order mark is how Excel knows that a file is UTF-8. */
export function csvHeader(columns: string[]): string {
  return `\ufeff${csvLines([columns])}`;
}

/** A cell that a spreadsheet would run as a formula starts with an apostrophe. */
export function csvLines(rows: unknown[][]): string {
  return stringify(rows, {
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
    cast: { boolean: String, string: (text) => (isFormula(text) ? `'${text}` : text) },
  });
}

export async function* writeJsonLines(batches: AsyncIterable<Values[]>): AsyncIterable<string> {
  for await (const rows of batches) yield rows.map((values) => `${JSON.stringify(values)}\n`).join('');
}

export async function* writeCsv(
  batches: AsyncIterable<Values[]>,
  columns: string[],
  isRecordKey = isDataPath,
): AsyncIterable<string> {
  // Of a record's values, the library writes lists and objects as JSON.
  const cell = (values: Values, column: string): unknown => {
    if (!Object.hasOwn(values, column)) return null;
    return isRecordKey(column) ? values[column] : cellOf(column, values[column]);
  };
  yield csvHeader(columns);
  for await (const rows of batches) yield csvLines(rows.map((values) => columns.map((column) => cell(values, column))));
}

function cellOf(column: string, value: unknown): unknown {
  if (FIELDS[column.replace(/^page\./, '')]?.type === 'json' && value !== null) return JSON.stringify(value);
  return Array.isArray(value) ? value.join('\n') : value;
}
