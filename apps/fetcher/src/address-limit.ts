import type { Database } from '@crawlfleet/database';
import { assignAddresses, type AddressRequest } from '@crawlfleet/frontier';
import { UnavailableError } from '@crawlfleet/model';

/** Asks the database for room at addresses. All requests that come during one statement share the next. */
export function addressAssigner(database: Database): (request: AddressRequest) => Promise<boolean> {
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
