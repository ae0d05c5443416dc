import { loadMainContent } from '@crawlfleet/content';
import { UnavailableError, type Row } from '@crawlfleet/model';
import { decodePage } from '@crawlfleet/reader';
import type { StoredRow } from '@crawlfleet/store';
import { followRows, waitingOutOutages, type RowBatch } from './follow.ts';
import type { ExportOptions } from './options.ts';
import { allRows, captureOf, type Source } from './source.ts';

/** A row with what `with` adds, and under `follow` or `since` its cursor. `columns` leaves only the fields it names. */
export type ExportedRow = Row & { links?: string[]; text?: string | null; markdown?: string | null; cursor?: string };

export type Values = Record<string, unknown>;

/** Reads only as rows are asked for, and holds no connection or snapshot in between. */
export async function* exportRows(source: Source, options: ExportOptions): AsyncIterable<ExportedRow> {
  for await (const rows of await openRows(source, options)) {
    for (const row of rows) {
      if (source.signal?.aborted) return;
      yield row as ExportedRow;
    }
  }
}

/** The chosen columns, in batches of bounded size. A bad cursor is refused before the first is asked for. */
export async function openRows(given: Source, options: ExportOptions): Promise<AsyncIterable<Values[]>> {
  const source = options.follow ? waitingOutOutages(given) : given;
  const endIfAborted = (error: unknown): [] => {
    if (error instanceof UnavailableError && source.signal?.aborted) return [];
    throw error;
  };
  const batches =
    options.follow || options.since
      ? await followRows(source, options).catch(endIfAborted)
      : storedRows(source, options);
  const forms = options.extras.filter((extra) => extra !== 'links');

  async function* picked(): AsyncIterable<Values[]> {
    try {
      for await (const { crawl, rows } of batches) {
        // Text is large, so rows that have it go one at a time.
        for (const part of forms.length === 0 ? [rows] : rows.map((row) => [row])) {
          if (source.signal?.aborted) return;
          const content = forms.length > 0 && part[0] ? await contentOf({ ...source, crawl }, part[0], forms) : null;
          yield part.map((row) => pick(row, content, options.columns));
        }
      }
    } catch (error) {
      endIfAborted(error);
    }
  }
  return picked();
}

async function* storedRows(source: Source, { filter, extras }: ExportOptions): AsyncIterable<RowBatch> {
  for await (const rows of allRows(source, filter, { links: extras.includes('links') }))
    yield { crawl: source.crawl, rows };
}

async function contentOf(source: Source, stored: StoredRow, forms: string[]): Promise<Values | null> {
  const { mainContent } = await loadMainContent();
  const capture = await captureOf(source, stored);
  const page = capture && decodePage(capture, source.crawl.settings);
  return page && { ...mainContent(page.html, stored.row.url, forms as ('text' | 'markdown')[]) };
}

function pick({ row, links, cursor }: RowBatch['rows'][number], content: Values | null, columns: string[]): Values {
  const values: Values = { ...row, links, cursor, ...content };
  for (const [name, matches] of Object.entries(row.fields ?? {})) values[`fields.${name}`] = matches;
  return Object.fromEntries(columns.map((column) => [column, values[column] ?? null]));
}
