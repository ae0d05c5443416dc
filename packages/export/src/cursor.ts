import { UsageError } from '@crawlfleet/model';

/** A place in one crawl's rows. */
export interface Cursor {
  token: string;
  position: number;
}

/** The letter keeps a spreadsheet from reading it as a number or a date. */
export function formatCursor({ token, position }: Cursor): string {
  return `c${token}-${position}`;
}

export function parseCursor(text: string): Cursor {
  const [, token, position] = /^c([\da-f]{12})-(\d{1,15})$/.exec(text.trim()) ?? [];
  if (token) return { token, position: Number(position) };
  throw badCursor('This is not a cursor. Give the `cursor` of a row from an export that follows.');
}

export function badCursor(message: string): UsageError {
  return new UsageError('bad_cursor', message, 'since');
}
