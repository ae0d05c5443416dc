import type { Database } from '@crawlfleet/database';
import { assignAddresses, type AddressRequest, type Batch } from '@crawlfleet/frontier';
import { ABORTED, type FetchFailure } from '@crawlfleet/http';
import { UnavailableError, type Settings } from '@crawlfleet/model';
import { hostLimitAt } from '@crawlfleet/rules';
import type { Tools } from './requester.ts';

/** Asks the database for room at addresses. All requests that come during one statement share the next. */
export function addressAssigner(database: Database): Tools['assignAddress'] {
  let previous: Promise<unknown> = Promise.resolve();
  let next: { requests: AddressRequest[]; assigned: Promise<Set<string>> } | undefined;
  return async (request) => {
    if (!next) {
      const requests: AddressRequest[] = [];
      const assigned = previous.then(() => {
        next = undefined;
        return assignAddresses(database, requests);
      });
      next = { requests, assigned };
      previous = assigned.catch(() => {});
    }
    next.requests.push(request);
    try {
      return (await next.assigned).has(request.leaseId);
    } catch (error) {
      if (error instanceof UnavailableError) return false;
      throw error;
    }
  };
}

/**
 * Keeps one visit to `--hosts-per-address`. The scheduler has made room for a host whose address it knew. One that is
 * new, or has moved, asks for room before its first request.
 */
export class AddressLimit {
  /** The host's address, if a limit applies to it. */
  address: string | null;
  /** There was no room, so the batch goes back as it came. */
  isFull = false;
  readonly #batch: Batch;
  readonly #settings: Settings;
  readonly #tools: Tools;
  #entry: Promise<FetchFailure | null> | undefined;

  constructor(batch: Batch, settings: Settings, tools: Tools) {
    this.address = batch.address;
    this.#batch = batch;
    this.#settings = settings;
    this.#tools = tools;
  }

  /** Null if the host may be asked for this URL. */
  enter(url: string): Promise<FetchFailure | null> {
    return (this.#entry ??= this.#enter(url));
  }

  async #enter(url: string): Promise<FetchFailure | null> {
    const { client, aborting, assignAddress } = this.#tools;
    const lookup = await client.addressOf(url, this.#settings, aborting);
    if ('failure' in lookup) {
      // The next request looks the name up again.
      this.#entry = undefined;
      return lookup.failure;
    }
    const { address } = lookup;
    const limit = address === null ? null : hostLimitAt(address, this.#settings);
    this.address = limit === null ? null : address;
    if (address === null || limit === null || address === this.#batch.address) return null;
    this.isFull = !(await assignAddress({ leaseId: this.#batch.leaseId, address, limit }));
    return this.isFull ? ABORTED : null;
  }
}
