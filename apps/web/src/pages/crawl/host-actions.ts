import { banHost, unbanHost } from '@crawlfleet/client';
import { counted, UsageError } from '@crawlfleet/model';
import { readableHost } from '@crawlfleet/url';
import type { Action } from './add-action.ts';

export const HOST_ACTIONS: Record<string, Action> = {
  async ban(context, crawl, { host = '' }) {
    return [`${readableHost(await banHost(context, host, crawl))} is banned from ${crawl.name}.`];
  },

  async unban(context, crawl, { host = '' }) {
    const { bans, traps, stillBanned } = await unbanHost(context, host, crawl);
    if (stillBanned)
      throw new UsageError(
        'wrong_state',
        `${host} is banned from all crawls; \`crawlfleet unban ${host}\` lifts that.`,
      );
    const lifted = [bans > 0 && 'the ban', traps > 0 && counted(traps, 'trap')].filter(Boolean).join(' and ');
    return [lifted ? `Lifted ${lifted} of ${host}.` : `${host} had no ban or trap to lift.`];
  },
};
