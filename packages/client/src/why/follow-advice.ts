import type { Crawl } from '@crawlfleet/database';
import { parseSettings, UsageError } from '@crawlfleet/model';
import { unbanHost } from '../bans.ts';
import type { Context } from '../context.ts';
import { hasEnded } from '../crawls.ts';
import { startRecrawl } from '../recrawl.ts';
import { retryCrawl } from '../retry.ts';
import { parseSeeds } from '../seeds.ts';
import { changeSettings, prepareSettings } from '../settings.ts';
import { startOrResumeCrawl } from '../start.ts';
import type { Advice, Step } from './advice.ts';

/** Why this caller cannot follow the advice now, or null if it can. */
export async function adviceRefusal(context: Context, crawl: Crawl, { steps }: Advice): Promise<string | null> {
  try {
    for (const step of steps) {
      if (step.command === 'recrawl' && !hasEnded(crawl)) return 'The crawl has not finished yet.';
      const { urls } = parseSeeds(context.access, step.command === 'crawl' ? step.seeds : []);
      if ('settings' in step) await prepareSettings(context, crawl.name, parseSettings(step.settings), urls);
    }
    return null;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

/** Does what the advice's command does, but leaves the crawl to the workers. */
export async function followAdvice(context: Context, crawl: Crawl, advice: Advice): Promise<void> {
  const refusal = await adviceRefusal(context, crawl, advice);
  if (refusal !== null) throw new UsageError('not_allowed', refusal);
  for (const step of advice.steps) await takeStep(context, crawl, step);
}

function takeStep(context: Context, crawl: Crawl, step: Step): Promise<unknown> {
  switch (step.command) {
    case 'set':
      return changeSettings(context, crawl, parseSettings(step.settings));
    case 'recrawl':
      return startRecrawl(context, crawl, parseSettings(step.settings));
    case 'crawl': {
      const seeds = parseSeeds(context.access, step.seeds);
      return startOrResumeCrawl(context, { name: crawl.name, seeds, settings: parseSettings(step.settings) });
    }
    case 'retry':
      return retryCrawl(context, crawl, step);
    case 'unban':
      return unbanHost(context, step.host, step.everywhere ? null : crawl);
  }
}
