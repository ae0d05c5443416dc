// Links and reports, as a table, JSON Lines or CSV.
import { Readable } from 'node:stream';
import { harmlessJson, LISTING_FORMATS, type ListingFormat } from '@crawlfleet/model';
import { refuse, wordsOf, type RawExportInput } from './options.ts';
import { writeCsv, writeJsonLines, type Values } from './table.ts';
import { writeTextTable } from './text-table.ts';

export type ListingInput = Pick<RawExportInput, 'format' | 'columns'> & { json?: boolean };

export interface ListingOptions {
  format: ListingFormat;
  columns: string[];
}

export function parseListingOptions(
  input: ListingInput,
  columns: readonly string[],
  defaultFormat: ListingFormat,
): ListingOptions {
  const [format = input.json ? 'jsonl' : defaultFormat, another] = wordsOf(input, 'format', LISTING_FORMATS) ?? [];
  if (another) refuse('format', 'Give one format.');
  if (input.json && format !== 'jsonl') refuse('format', `--json asks for jsonl, not ${format}.`);
  return { format, columns: wordsOf(input, 'columns', columns) ?? [...columns] };
}

/** Only these columns, in this order. */
export async function* pickColumns(batches: AsyncIterable<object[]>, columns: string[]): AsyncIterable<Values[]> {
  for await (const rows of batches) {
    yield rows.map((row) => {
      const values: Values = {};
      for (const column of columns) values[column] = (row as Values)[column] ?? null;
      return values;
    });
  }
}

async function* writeHarmlessJsonLines(batches: AsyncIterable<Values[]>): AsyncIterable<string> {
  for await (const lines of writeJsonLines(batches)) yield harmlessJson(lines);
}

const WRITERS = { table: writeTextTable, jsonl: writeHarmlessJsonLines, csv: writeCsv };

export function listingStream(batches: AsyncIterable<object[]>, { format, columns }: ListingOptions): Readable {
  return Readable.from(WRITERS[format](pickColumns(batches, columns), columns), { objectMode: false });
}
