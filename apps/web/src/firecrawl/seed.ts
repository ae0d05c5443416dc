import { parseSeeds, type Seeds } from '@crawlfleet/client';
import { UsageError } from '@crawlfleet/model';
import type { Context } from '../context.ts';

/** The option `url`, checked as a seed of this caller is. */
export function seedOf({ access }: Context, url: string): Seeds & { urls: string[] } {
  try {
    return parseSeeds(access, [url]);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.code, error.message.replace(/^Seed 1/, 'The URL'), 'url');
  }
}
