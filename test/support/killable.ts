import type { Database } from '@crawlfleet/database';
import { UnavailableError } from '@crawlfleet/model';

export const KILLED = 'killed';

/**
 * The database as a process sees it that is killed, by `kill` or after so many calls: nothing more gets through, and open
 * transactions are rolled back.
 */
export function killable(database: Database, callsLeft = Infinity) {
  const pending = new Set<Promise<unknown>>();
  const guard = <Target extends object>(target: Target): Target =>
    new Proxy(target, {
      get(_, name) {
        const value = Reflect.get(target, name);
        if (typeof value !== 'function') return value;
        return async (first: unknown, ...rest: unknown[]) => {
          if (callsLeft-- <= 0) throw new UnavailableError(KILLED, 'This process has been killed.');
          const work = typeof first === 'function' ? (sql: object) => first(guard(sql)) : first;
          const call = value.call(target, work, ...rest);
          pending.add(call);
          return call.finally(() => pending.delete(call));
        };
      },
    });
  return {
    database: guard(database),
    async kill() {
      callsLeft = 0;
      await Promise.allSettled(pending);
    },
  };
}
