// A table for people to read. It streams, so its first rows decide how wide the columns are.
import { harmless } from '@crawlfleet/model';
import { readableUrl } from '@crawlfleet/url';
import type { Values } from './table.ts';

const ROWS_MEASURED = 200;
/** A longer cell is not cut. It pushes the rest of its own line along. */
const MAX_WIDTH = 80;
const URL_COLUMNS = new Set(['from', 'url', 'chain', 'location']);

/** Gives nothing at all if there are no rows. */
export async function* writeTextTable(batches: AsyncIterable<Values[]>, columns: string[]): AsyncIterable<string> {
  let held = [columns.map((column) => column.toUpperCase())];
  let widths: number[] | undefined;
  for await (const rows of batches) {
    held = held.concat(rows.map((values) => columns.map((column) => cellOf(column, values[column]))));
    if (!widths && held.length <= ROWS_MEASURED) continue;
    widths ??= widthsOf(held);
    yield linesOf(held, widths);
    held = [];
  }
  if (!widths && held.length > 1) yield linesOf(held, widthsOf(held));
}

function cellOf(column: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => cellOf(column, item)).join(' -> ');
  if (typeof value !== 'string') return value === null ? '' : harmless(JSON.stringify(value));
  return harmless(URL_COLUMNS.has(column) ? readableUrl(value) : value).replaceAll('\n', ' ');
}

function widthsOf(rows: string[][]): number[] {
  const widths: number[] = [];
  for (const cells of rows) {
    for (const [at, { length }] of cells.entries()) widths[at] = Math.max(widths[at] ?? 0, Math.min(length, MAX_WIDTH));
  }
  return widths;
}

function linesOf(rows: string[][], widths: number[]): string {
  const lineOf = (cells: string[]): string => cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return rows.map((cells) => `${lineOf(cells).trimEnd()}\n`).join('');
}
