// Filters have no indexes of their own, since every crawl would pay for those. A list reads a growing window at a time.

/** One page of a list. */
export interface ListPage<Item, Cursor> {
  results: Item[];
  /** The `after` of the next page, or null at the end. A page may be short, or empty, if its search ran out of time. */
  next: Cursor | null;
  /** Of the whole list, if it was counted. */
  total?: number;
  /** False if the counting stopped at a bound, so that there may be more. */
  isTotalExact?: boolean;
}

export interface Paging<Cursor> {
  after: Cursor;
  limit: number;
  /** How long to search for a full page. */
  searchMs?: number;
}

interface Window<Item, Cursor> {
  matches: Item[];
  /** Null if the list ends within it. */
  end: Cursor | null;
}

const SEARCH_MS = 2000;
const FIRST_WINDOW = 1000;
const MAX_WINDOW = 32_000;

/** `read` gives the first `wanted` matches among the `size` entries after a cursor. */
export async function scan<Item, Cursor>(
  { after, limit, searchMs = SEARCH_MS }: Paging<Cursor>,
  read: (after: Cursor, size: number, wanted: number) => Promise<Window<Item, Cursor>>,
  cursorOf: (item: Item) => Cursor,
): Promise<ListPage<Item, Cursor>> {
  const deadline = performance.now() + searchMs;
  const results: Item[] = [];
  for (let from = after, size = FIRST_WINDOW; ; size = Math.min(4 * size, MAX_WINDOW)) {
    const { matches, end } = await read(from, size, limit + 1 - results.length);
    results.push(...matches);
    if (results.length > limit) return firstOf(results, limit, cursorOf);
    if (end === null || performance.now() >= deadline) return { results, next: end };
    from = end;
  }
}

/** The page of a query that asked for one more than `limit`. */
export function firstOf<Item, Cursor>(
  items: Item[],
  limit: number,
  cursorOf: (item: Item) => Cursor,
): ListPage<Item, Cursor> {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { results: items.slice(0, limit), next: last === undefined ? null : cursorOf(last) };
}
