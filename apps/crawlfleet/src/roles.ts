import type { FetcherOptions } from '@crawlfleet/fetcher';
import type { Role, Running } from '@crawlfleet/model';
import type { ParserOptions } from '@crawlfleet/parser';
import type { Services } from '@crawlfleet/runtime';
import type { SchedulerOptions } from '@crawlfleet/scheduler';

export type RoleOptions = FetcherOptions & ParserOptions & SchedulerOptions;

/** A fetcher works with the parser, and the scheduler's first round must find a fetcher. */
const START_ORDER: Role[] = ['parser', 'fetcher', 'scheduler'];

type Started = Running & Pick<FetcherOptions, 'readAhead'>;

async function startRole(role: Role, services: Services, options: RoleOptions): Promise<Started> {
  if (role === 'fetcher') return (await import('@crawlfleet/fetcher')).startFetcher(services, options);
  if (role === 'parser') return (await import('@crawlfleet/parser')).startParser(services, options);
  return (await import('@crawlfleet/scheduler')).startScheduler(services, options);
}

/** Loads the roles' code while the database is busy with a crawl's start. Starting a role will meet any error again. */
export function preloadRoles(): void {
  void Promise.allSettled([import('@crawlfleet/parser'), import('@crawlfleet/fetcher')]);
}

/** Runs roles while `work` does, and then drains them. Its signal aborts on `stop`, or when a role ends by itself. */
export async function whileRunning<Result>(
  roles: readonly Role[],
  services: Services,
  options: RoleOptions,
  stop: AbortSignal,
  work: (over: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const over = new AbortController();
  const running: Started[] = [];
  const failures: unknown[] = [];
  const endings: Promise<unknown>[] = [];
  const end = (): void => over.abort();
  stop.addEventListener('abort', end);
  if (stop.aborted) end();
  const drain = async (): Promise<void> => {
    for (const role of running) role.stop();
    await Promise.all(endings);
  };
  try {
    for (const role of START_ORDER.filter((each) => roles.includes(each))) {
      const started = await startRole(role, services, { ...options, readAhead: running[0]?.readAhead });
      running.push(started);
      endings.push(started.ended.catch((error: unknown) => failures.push(error)).finally(end));
    }
    const result = await work(over.signal);
    await drain();
    if (failures.length > 0) throw failures[0];
    return result;
  } finally {
    stop.removeEventListener('abort', end);
    await drain();
  }
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
