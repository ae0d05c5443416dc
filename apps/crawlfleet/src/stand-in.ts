// Firecrawl's clients expect one server to be enough, so a server with Redis stands in for a fleet that is absent.
import { hasJobs, hasOtherScheduler, type Context } from '@crawlfleet/client';
import { messageOf, ROLES } from '@crawlfleet/model';
import { sleep } from '@crawlfleet/runtime';
import { whileRunning, type RoleOptions } from './roles.ts';

/** It varies, so that two servers that have made way for each other do not start together again. */
const pause = (signal: AbortSignal): Promise<void> => sleep(500 + Math.random() * 1000, signal);

/** Until the signal, runs the roles from when there is a job and no scheduler to when another scheduler comes. */
export async function standInForFleet(context: Context, options: RoleOptions, stop: AbortSignal): Promise<void> {
  for (; !stop.aborted; await pause(stop)) {
    // The routes report a database that is away.
    const isNeeded = async (): Promise<boolean> => !(await hasOtherScheduler(context)) && hasJobs(context);
    if (!(await isNeeded().catch(() => false))) continue;
    context.log.info({}, 'There is a job and no scheduler, so this server runs the crawls until one starts.');
    await whileRunning(ROLES, context, options, stop, async (over) => {
      while (!over.aborted && !(await hasOtherScheduler(context).catch(() => false))) await pause(over);
    }).catch((error: unknown) => context.log.error({ err: messageOf(error) }, 'This server could not run the crawls.'));
  }
}
