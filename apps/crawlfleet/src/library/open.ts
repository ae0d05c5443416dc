import { openContext } from '@crawlfleet/client';
import { silentLog, type Json } from '@crawlfleet/model';
import * as z from 'zod';
import { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { crawlMethods } from './crawl-methods.ts';
import { check, opening } from './input.ts';
import type { OpenOptions } from './options.ts';
import { resultMethods } from './result-methods.ts';
import { serviceMethods } from './service-methods.ts';

/**
 * Connects to a data folder, which it makes if there is none, or to a fleet's servers. Close it when done.
 * `Data` is the type of its crawls' records, which is the caller's word: nothing checks it.
 */
export async function open<Data = Json>(options: OpenOptions = {}): Promise<Client<Data>> {
  const { log = silentLog } = check(z.strictObject(opening), options);
  const context = await openContext(options, { log, create: true, roles: options.redisUrl ? 'some' : 'all' });
  const calls = new Calls();
  let closed: Promise<void> | undefined;
  const client: Client = {
    ...crawlMethods(context, calls),
    ...resultMethods(context, calls),
    ...serviceMethods(context, calls),
    close: () => (closed ??= calls.stop().then(() => context.close())),
  };
  return client as unknown as Client<Data>;
}
