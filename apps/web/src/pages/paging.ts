// Lists are read forwards from a cursor. So that there is a way back too, a page's `after` holds the trail of places
// that led to it, with spaces between. A place is `N_CURSOR`, with N rows before it.
import { counted, formatCount, UsageError } from '@crawlfleet/model';
import * as z from 'zod';
import { html, type Content, type Html } from './html.ts';
import { listPath, muted } from './parts.ts';

export const PAGE_SIZE = 50;

/** A longer trail loses its oldest places, since an address has a limit. This mark then stands for them. */
const MAX_TRAIL = 2000;
const LOST = '-';

/** For a route's query: `filters.extend(pagingQuery)`. */
export const pagingQuery = {
  after: z
    .string()
    .max(3 * MAX_TRAIL)
    .optional(),
};

type Query = Record<string, string | number | undefined> & { after?: string };

export interface Place {
  /** The `next` of the page before. The first page has none. */
  cursor: string | undefined;
  /** The rows on earlier pages. */
  before: number;
}

export const damagedLink = (): UsageError =>
  new UsageError('bad_cursor', 'This link to a later page is damaged. Start again from the first.', 'after');

export function placeOf({ after }: { after?: string }): Place {
  if (!after) return { cursor: undefined, before: 0 };
  const [, before, cursor] = /(?:^| )(\d{1,12})_([!-~]+)$/.exec(after) ?? [];
  if (cursor === undefined) throw damagedLink();
  return { cursor, before: Number(before) };
}

export interface Paged {
  path: string;
  /** The filters, which every link keeps, and `after`. */
  query: Query;
  /** What a row is, such as `URL`. */
  noun: string;
  page: {
    results: unknown[];
    next: string | number | null;
    /** Of the whole list. Without it, the count is of the rows so far. */
    total?: number | null;
    /** False if the counting stopped at `total`. */
    isTotalExact?: boolean;
  };
  whenEmpty: string;
}

function rangeOf({ query, noun, page: { results, next, total, isTotalExact = true } }: Paged): string {
  const { before } = placeOf(query);
  if (before === 0 && next === null) return counted(results.length, noun);
  const last = before + results.length;
  const isExact = next === null || (typeof total === 'number' && total >= last && isTotalExact);
  const all = counted(next === null ? last : Math.max(total ?? 0, last), noun);
  const range = `${formatCount(before + 1)} to ${formatCount(last)}`;
  return `${range} of ${isExact ? '' : 'at least '}${all}`;
}

function trailWith(trail: string[], place: string): string[] {
  const places = [...trail, place];
  while (places.length > 2 && places.join(' ').length > MAX_TRAIL) places.splice(0, 2, LOST);
  return places;
}

function turns({ path, query, page: { results, next } }: Paged): Content {
  const trail = query.after ? query.after.split(' ') : [];
  const turn = (label: string, rel: string, places: string[]): Html =>
    html`<a class="button" rel="${rel}" href="${listPath(path, { ...query, after: places.join(' ') })}">${label}</a>`;
  const seen = placeOf(query).before + results.length;
  return (
    (trail.length > 0 || next !== null) &&
    html`<div class="row">
      ${trail.length > 1 && turn('First', 'first', [])}
      ${trail.length > 0 && trail.at(-2) !== LOST && turn('Previous', 'prev', trail.slice(0, -1))}
      ${next !== null && turn('Next', 'next', trailWith(trail, `${seen}_${next}`))}
    </div>`
  );
}

/** A page of a list, with its count, its range and the links to other pages above and below it. */
export function paged(paging: Paged, list: Content): Html {
  const { query, page, whenEmpty } = paging;
  const links = turns(paging);
  const bar = (label: string, text: Html): Html =>
    links
      ? html`<nav class="heading" aria-label="${label}">${text} ${links}</nav>`
      : html`<div class="heading">${text}</div>`;
  if (page.results.length === 0) {
    const atEnd = placeOf(query).before > 0 ? 'There are no more.' : whenEmpty;
    return bar('Pages', muted(page.next === null ? atEnd : 'None so far. Next searches on.'));
  }
  const range = rangeOf(paging);
  return html`${bar('Pages', html`<strong class="range">${range}</strong>`)} ${list}
  ${links && bar('Pages, below the list', muted(range))}`;
}
