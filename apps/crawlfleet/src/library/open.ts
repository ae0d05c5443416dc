import { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { connect } from './connect.ts';
import { crawlMethods } from './crawl-methods.ts';
import { checkKeys, OPEN_KEYS } from './input.ts';
import type { OpenOptions } from './options.ts';
import { resultMethods } from './result-methods.ts';
import { serviceMethods } from './service-methods.ts';

/** Connects to a data folder, which it makes if there is none, or to a fleet's servers. Close it when done. */
export async function open(options: OpenOptions = {}): Promise<Client> {
  checkKeys(options, OPEN_KEYS);
  const context = await connect(options, { create: true, roles: options.redisUrl ? 'some' : 'all' });
  const calls = new Calls();
  let closed: Promise<void> | undefined;
  return {
    ...crawlMethods(context, calls),
    ...resultMethods(context, calls),
    ...serviceMethods(context, calls),
    close: () => (closed ??= calls.stop().then(() => context.close())),
  };
}
