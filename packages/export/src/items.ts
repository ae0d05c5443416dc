// The records in rows' `data`, as lines of their own.
import type { Json } from '@crawlfleet/model';
import { formatCursor, parseCursor } from './cursor.ts';
import type { ItemOptions } from './options.ts';
import type { Values } from './table.ts';
import type { Source } from './source.ts';

/** A page's columns are repeated in each of its items, so items are batched by size and not by page. */
const BATCH_LENGTH = 1 << 20;

const isObject = (value: Json | undefined): value is Record<string, Json> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Follows a path with dots. A key may hold dots itself. A list takes an index, or gives the path of each element. */
export function valueAt(value: Json | undefined, path: string): Json | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value) && !/^\d+(?:\.|$)/.test(path)) {
    const values = value.map((element) => valueAt(element, path));
    return values.some((each) => each !== undefined) ? values.map((each) => each ?? null) : undefined;
  }
  const keys = value as Record<string, Json>;
  if (Object.hasOwn(keys, path)) return keys[path];
  for (let dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
    const key = path.slice(0, dot);
    const found = Object.hasOwn(keys, key) ? valueAt(keys[key], path.slice(dot + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Reads the columns that name a key of a record, and remembers which no record had. */
export class RecordKeys {
  readonly #unseen: Set<string>;

  constructor(columns: string[]) {
    this.#unseen = new Set(columns);
  }

  read(record: Json, column: string): Json {
    const value = valueAt(record, column.replace(/^data\./, ''));
    if (value !== undefined) this.#unseen.delete(column);
    return value ?? null;
  }

  /** Keys cannot be checked beforehand, so a mistyped one is told of at the end. */
  noteUnseen({ crawl, onNote }: Source): void {
    for (const column of this.#unseen)
      onNote?.({ url: crawl.name, code: 'no_such_key', message: `No record has ${column}, so that column is empty.` });
  }
}

function recordsOf(page: Values, { isPageAnItem, pageColumns }: ItemOptions): Record<string, Json>[] {
  const data = page['data'] as Json;
  if (data !== null)
    return (Array.isArray(data) ? data : [data]).map((each) => (isObject(each) ? each : { value: each }));
  const hasMatches = Object.values(page['fields'] ?? {}).some((matches: string[]) => matches.length > 0);
  const showsError = page['dataError'] !== null && pageColumns.has('page.dataError');
  return showsError || (isPageAnItem && hasMatches) ? [{}] : [];
}

/** Whoever stops among a page's items must get that page again, so only its last item has the page's own cursor. */
function cursorBefore(cursor: string): string {
  const { token, position } = parseCursor(cursor);
  return formatCursor({ token, position: position - 1 });
}

/** `pages` have the row's fields that `pageColumns` name, and `url`, `data`, `dataError` and `fields`. */
export async function* itemsOf(
  source: Source,
  pages: AsyncIterable<Values[]> | Iterable<Values[]>,
  columns: string[],
  options: ItemOptions,
): AsyncIterable<Values[]> {
  const { pageColumns, hasAllKeys } = options;
  const keys = new RecordKeys(columns.filter((column) => !pageColumns.has(column)));
  // Keys that start with `data.` move too, or one of them could meet a key that has moved.
  const columnOf = (key: string): string => (pageColumns.has(key) || key.startsWith('data.') ? `data.${key}` : key);

  function itemOf(own: Values, record: Record<string, Json>): Values {
    const chosen = columns.map((column) => [column, pageColumns.has(column) ? own[column] : keys.read(record, column)]);
    const rest = hasAllKeys ? Object.entries(record).map(([key, value]) => [columnOf(key), value]) : [];
    return Object.fromEntries([...chosen, ...rest]) as Values;
  }

  for await (const batch of pages) {
    let items: Values[] = [];
    let length = 0;
    for (const page of batch) {
      const { url, dataError, cursor } = page as { url: string; dataError: string | null; cursor?: string };
      if (dataError !== null) source.onNote?.({ url, code: 'data_error', message: dataError });
      const own = Object.fromEntries([...pageColumns].map(([column, field]) => [column, page[field]]));
      const earlier = cursor ? { ...own, cursor: cursorBefore(cursor) } : own;
      const lengthOfEach = JSON.stringify(own).length;
      const records = recordsOf(page, options);
      for (const [index, record] of records.entries()) {
        items.push(itemOf(index === records.length - 1 ? own : earlier, record));
        if ((length += lengthOfEach) < BATCH_LENGTH) continue;
        yield items;
        [items, length] = [[], 0];
      }
    }
    if (items.length > 0) yield items;
  }
  if (!source.signal?.aborted) keys.noteUnseen(source);
}
