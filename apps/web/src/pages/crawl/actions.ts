import {
  operations,
  raiseLimit,
  reloadCrawl,
  retryAndWatch,
  correctLogin,
  retryLogin,
  type Crawl,
} from '@crawlfleet/client';
import { counted, flagOf, isTrouble, UsageError } from '@crawlfleet/model';
import type { Context } from '../../context.ts';
import { pastedSeeds } from '../../seed-list.ts';
import type { FormFields } from '../refusal.ts';
import { editedSettings } from '../settings/read-fields.ts';
import { typedLoginValues } from './login.ts';
import { leftAloneNotice, retryNotice } from './retry-notice.ts';

/** Does something to a crawl, and gives the sentences that say what came of it. */
type Action = (context: Context, crawl: Crawl, fields: FormFields) => Promise<string[]>;

function stateChange(move: typeof operations.pause, state: Crawl['state'], verb: string): Action {
  return async (context, crawl) => {
    await move(context, crawl);
    return [crawl.state === state ? `${crawl.name} was ${state} already.` : `${verb} ${crawl.name}.`];
  };
}

/** What keeps URLs that were just queued from being fetched. */
async function obstacles(context: Context, crawl: Crawl, warnings: string[]): Promise<string[]> {
  const { state } = await reloadCrawl(context, crawl);
  return state === 'paused' ? [...warnings, 'Nothing is fetched until the crawl is resumed.'] : warnings;
}

export const CRAWL_ACTIONS: Record<string, Action> = {
  pause: stateChange(operations.pause, 'paused', 'Paused'),
  resume: stateChange(operations.resume, 'running', 'Resumed'),
  cancel: stateChange(operations.cancel, 'cancelled', 'Cancelled'),

  async recrawl(context, crawl) {
    await operations.recrawl(context, crawl);
    return [crawl.state === 'running' ? 'A recrawl was under way already.' : `Started a recrawl of ${crawl.name}.`];
  },

  async retry(context, crawl, { host, code }) {
    const result = await retryAndWatch(context, crawl, { host: host || undefined, code: code || undefined });
    return [
      retryNotice(result.retried, result.outcomes),
      ...(result.retried > 0 ? await obstacles(context, crawl, result.warnings) : []),
      ...leftAloneNotice(result.leftAlone),
    ];
  },

  async seeds(context, crawl, { seeds }) {
    const { added, warnings } = await operations.add(context, crawl, pastedSeeds(context, seeds));
    const sentence = added > 0 ? `Added ${counted(added, 'new seed')}.` : 'Nothing was added: these are seeds already.';
    return [sentence, ...(await obstacles(context, crawl, warnings))];
  },

  async login(context, crawl, fields) {
    await correctLogin(context, crawl, typedLoginValues(fields));
    return ['Saved the new values.', ...(await obstacles(context, crawl, []))];
  },

  async 'retry-login'(context, crawl) {
    await retryLogin(context, crawl);
    return ['Allowed two more attempts with the same values.'];
  },

  async 'go-on'(context, crawl, fields) {
    const reason = isTrouble(crawl.reason) ? null : crawl.reason;
    const limit = reason ? editedSettings(fields)[reason] : undefined;
    if (!reason || limit === undefined)
      throw new UsageError('wrong_state', `Nothing was changed: ${crawl.name} is no longer at that limit.`);
    await raiseLimit(context, crawl, reason, limit);
    return [`${limit === null ? 'Lifted' : 'Raised'} ${flagOf(reason)}, and let the crawl go on.`];
  },
};
