import { parseSeeds, type Seeds } from '@crawlfleet/client';
import { UsageError } from '@crawlfleet/model';
import { MAX_SEEDS } from './api/schemas.ts';
import type { Context } from './context.ts';

/** A pasted list may have blank lines and comments. */
export function seedsOf({ access }: Context, lines: string[]): Seeds {
  return parseSeeds(
    access,
    lines.filter((line) => !/^\s*(?:#|$)/.test(line)),
  );
}

/** From a form's field, one URL a line. */
export function pastedSeeds(context: Context, text = ''): Seeds {
  const lines = text.split(/\r\n?|\n/);
  if (lines.length > MAX_SEEDS)
    throw new UsageError('too_many_seeds', 'Give at most 100,000 seeds, or use --seeds.', 'seeds');
  return seedsOf(context, lines);
}
