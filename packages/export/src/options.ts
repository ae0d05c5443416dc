import { CHANGES, parseHost, ROW_COLUMNS, URL_STATES, UsageError, type Settings } from '@crawlfleet/model';
import type { RowFilter } from '@crawlfleet/store';

export const FORMATS = ['jsonl', 'csv', 'warc', 'files'] as const;
export const EXTRAS = ['links', 'text', 'markdown'] as const;

export type Extra = (typeof EXTRAS)[number];

/** As typed: each list is one text with commas. */
export interface ExportInput {
  format?: string;
  state?: string;
  change?: string;
  host?: string;
  columns?: string;
  with?: string;
}

export interface ExportOptions {
  format: (typeof FORMATS)[number];
  filter: RowFilter;
  /** Row fields, extras, and `fields.NAME`. */
  columns: string[];
  extras: Extra[];
}

function wordsOf<Word extends string>(field: string, typed: string, known: readonly Word[]): Word[] {
  const words = typed.split(',').flatMap((part) => part.trim() || []);
  const refuse = (word: string): never => {
    throw new UsageError('bad_export', `${JSON.stringify(word)} is not one of ${known.join(', ')}.`, field);
  };
  if (words.length === 0) refuse('');
  const find = (word: string): Word | undefined =>
    known.find((each) => each === word) ?? known.find((each) => each.toLowerCase() === word.toLowerCase());
  return [...new Set(words.map((word) => find(word) ?? refuse(word)))];
}

export function parseExportOptions(input: ExportInput, { extract }: Settings): ExportOptions {
  const [format = 'jsonl', another] = wordsOf('format', input.format ?? 'jsonl', FORMATS);
  if (another) throw new UsageError('bad_export', 'Give one format.', 'format');
  for (const field of ['columns', 'with'] as const) {
    if (input[field] === undefined || format === 'jsonl' || format === 'csv') continue;
    throw new UsageError('bad_export', `This is for the formats jsonl and csv, not ${format}.`, field);
  }
  const fields = extract.map((spec) => `fields.${spec.slice(0, spec.indexOf('=')).trim()}`);
  const chosen: readonly string[] =
    input.columns === undefined
      ? [...ROW_COLUMNS, ...(format === 'csv' ? fields : [])]
      : wordsOf('columns', input.columns, [...ROW_COLUMNS, ...EXTRAS, ...fields]);
  const columns = [...new Set([...chosen, ...(input.with === undefined ? [] : wordsOf('with', input.with, EXTRAS))])];
  const states = input.state === undefined ? undefined : wordsOf('state', input.state, [...URL_STATES, 'all']);
  const filter: RowFilter = {
    states: URL_STATES.filter((state) =>
      states ? states.includes('all') || states.includes(state) : state !== 'queued',
    ),
    host: input.host === undefined ? undefined : parseHost(input.host),
    changes: input.change === undefined ? undefined : wordsOf('change', input.change, CHANGES),
  };
  return { format, filter, columns, extras: EXTRAS.filter((extra) => columns.includes(extra)) };
}
