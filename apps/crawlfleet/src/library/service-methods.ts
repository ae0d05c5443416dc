// The client's methods that run until they are stopped.
import type { Context } from '@crawlfleet/client';
import { messageOf, UsageError, type Role } from '@crawlfleet/model';
import { createMetrics } from '@crawlfleet/runtime';
import * as z from 'zod';
import { browserOfWorker } from '../browser.ts';
import { loadPlugins } from '../plugins.ts';
import { untilAborted, whileRunning, type RoleOptions } from '../roles.ts';
import { COUNT_RANGES, type ServeOptions } from '../serve-options.ts';
import type { Calls } from './calls.ts';
import type { Client, Server } from './client.ts';
import { check, flag, signal as stoppable, text } from './input.ts';
import type { Stoppable } from './options.ts';

const count = ([min, max]: readonly [number, number]): z.ZodType => z.int().min(min).max(max).optional();
const fetching = { concurrency: count(COUNT_RANGES.concurrency), browser: text };
const parsing = { threads: count(COUNT_RANGES.threads), plugin: z.unknown().optional() };
const maxJobs = count(COUNT_RANGES.maxJobs);
const listening = {
  host: text,
  port: count(COUNT_RANGES.port),
  token: text,
  allowPrivate: flag,
  allowIgnoreRobots: flag,
};

export function serviceMethods(context: Context, calls: Calls): Pick<Client, 'serve' | Role> {
  async function work(
    role: Role,
    options: RoleOptions & Stoppable & Pick<ServeOptions, 'plugin'>,
    own = {},
  ): Promise<void> {
    check(z.strictObject({ signal: stoppable, ...own }), options);
    return calls.run(async (signal) => {
      const plugins = await loadPlugins(options.plugin);
      const browser = role === 'fetcher' ? await browserOfWorker(options) : undefined;
      if (context.queues.shared)
        return whileRunning([role], context, { ...options, plugins, browser }, signal, untilAborted);
      throw new UsageError('not_a_fleet', `A ${role} needs a databaseUrl and a redisUrl; \`serve\` runs every role.`);
    }, options.signal);
  }

  async function serve(options: ServeOptions = {}): Promise<Server> {
    check(z.strictObject({ ...listening, ...fetching, ...parsing }), options);
    const [{ checkServeOptions, serveUntil }, metrics] = await Promise.all([import('../serve.ts'), createMetrics()]);
    checkServeOptions(options);
    const stop = new AbortController();
    return new Promise((resolve, reject) => {
      const close = (): Promise<void> => {
        stop.abort();
        return serving;
      };
      const serving = calls.run(
        (signal) =>
          serveUntil({ ...context, meter: metrics, metrics }, options, signal, (url) => resolve({ url, close })),
        stop.signal,
      );
      serving.catch((error: unknown) => {
        context.log.error({ err: messageOf(error) }, 'The server has stopped.');
        reject(error);
      });
    });
  }

  return {
    serve,
    scheduler: (options = {}) => work('scheduler', options),
    fetcher: (options = {}) => work('fetcher', options, { ...fetching, maxJobs }),
    parser: (options = {}) => work('parser', options, { ...parsing, maxJobs }),
  };
}
