import { checkContentSelectors } from '@crawlfleet/content';
import { UnavailableError, type Metadata, type Row } from '@crawlfleet/model';
import type { StoredRow } from '@crawlfleet/queries';
import { withContent, type ContentValues } from './content.ts';
import { withoutDuplicates } from './duplicates/duplicates.ts';
import { followRows, waitingOutOutages, type RowBatch } from './follow.ts';
import { itemsOf, RecordKeys } from './items.ts';
import { isDataPath, parseExportOptions, type ExportOptions } from './options.ts';
import { allRows, type Source } from './source.ts';
import type { Values } from './table.ts';

/** A row with what `with` adds, and under `follow` or `since` its cursor. `columns` leaves only the fields it names. */
export type ExportedRow = Row & {
  links?: string[];
  text?: string | null;
  markdown?: string | null;
  metadata?: Metadata | null;
  contentNote?: string | null;
  cursor?: string;
};

/** Reads only as rows are asked for, and holds no connection or snapshot in between. */
export async function* exportRows(source: Source, options: ExportOptions): AsyncIterable<ExportedRow> {
  for await (const rows of await openRows(withoutDuplicates(source, options), options)) {
    for (const row of rows) {
      if (source.signal?.aborted) return;
      yield row as ExportedRow;
    }
  }
}

/** The chosen columns, in batches of bounded size. A bad cursor or selector is refused before the first is asked for. */
export async function openRows(given: Source, options: ExportOptions): Promise<AsyncIterable<Values[]>> {
  await checkContentSelectors(options.selectors);
  const source = options.follow ? waitingOutOutages(given) : given;
  const endIfAborted = (error: unknown): [] => {
    if (source.signal?.aborted && (error instanceof UnavailableError || error === source.signal.reason)) return [];
    throw error;
  };
  const batches =
    options.follow || options.since
      ? await followRows(source, options).catch(endIfAborted)
      : storedRows(source, options);

  const { items } = options;
  const columns = pageColumnsOf(options);
  const keys = new RecordKeys(columns.filter(isDataPath));

  async function* picked(): AsyncIterable<Values[]> {
    try {
      for await (const { crawl, rows } of batches) {
        if (source.signal?.aborted) return;
        if (!options.wanted) {
          yield rows.map((row) => pick(row, columns, keys));
          continue;
        }
        // Text is large, so rows that have it go one at a time.
        for await (const row of withContent({ ...source, crawl }, rows, options)) {
          if (source.signal?.aborted) return;
          yield [pick(row, columns, keys, row.content)];
        }
      }
      if (!source.signal?.aborted) keys.noteUnseen(source);
    } catch (error) {
      endIfAborted(error);
    }
  }
  return items ? itemsOf(source, picked(), options.columns, items) : picked();
}

/** What is picked from each row. Items are made from more than they show. */
function pageColumnsOf({ items, columns }: ExportOptions): string[] {
  return items ? [...items.pageColumns.values(), 'url', 'data', 'dataError', 'fields'] : columns;
}

/** The lines that `--items` gives for one row. */
export async function itemsOfRow(source: Source, stored: StoredRow): Promise<Values[]> {
  const options = parseExportOptions({ items: true }, source.crawl.settings);
  const page = pick(stored, pageColumnsOf(options), new RecordKeys([]));
  const batches: Values[][] = [];
  for await (const batch of itemsOf(source, [[page]], options.columns, options.items!)) batches.push(batch);
  return batches.flat();
}

async function* storedRows(source: Source, { filter, extras }: ExportOptions): AsyncIterable<RowBatch> {
  for await (const rows of allRows(source, filter, { links: extras.includes('links') }))
    yield { crawl: source.crawl, rows };
}

function pick(
  { row, links, cursor }: RowBatch['rows'][number],
  columns: string[],
  keys: RecordKeys,
  content?: ContentValues,
): Values {
  const values: Values = { ...row, links, cursor, ...content };
  for (const [name, matches] of Object.entries(row.fields ?? {})) values[`fields.${name}`] = matches;
  return Object.fromEntries(
    columns.map((column) => [column, isDataPath(column) ? keys.read(row.data, column) : (values[column] ?? null)]),
  );
}
