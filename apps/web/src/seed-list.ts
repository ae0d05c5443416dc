import { parseSeeds, type Seeds } from '@crawlfleet/client';
import type { Context } from './context.ts';

/** A pasted list may have blank lines and comments. */
export function seedsOf({ access }: Context, lines: string[]): Seeds {
  return parseSeeds(
    access,
    lines.filter((line) => !/^\s*(?:#|$)/.test(line)),
  );
}
