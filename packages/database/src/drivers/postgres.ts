import { CrawlfleetError, UnavailableError, type Log } from '@crawlfleet/model';
import type { Connection, Driver } from './connection.ts';
import { connectionFailure, isAboutTls, lacksTls, type Server } from './postgres-errors.ts';
import { openPool } from './postgres-pool.ts';
import { readDatabaseUrl } from './postgres-url.ts';

const OLDEST_POSTGRES = 15;

/** How long a server may stay silent while we connect, or before we ask whether it still works on a statement. */
const SILENCE_TIMEOUT_MS = 5000;

/** Connects to the URL's server or, if it lists several, to the one that is the primary at the time. */
export async function openPostgres(url: string, log: Log, timeoutMs = SILENCE_TIMEOUT_MS): Promise<Driver> {
  const { targets, ignored } = readDatabaseUrl(url);
  if (ignored.length > 0)
    log.warn({ ignored }, `These parameters of the database URL have no effect: ${ignored.join(', ')}.`);
  const needsPrimary = targets.length > 1;
  const routes = targets.flatMap(({ server, configs }) =>
    configs.map((config) => ({ server, pool: openPool({ server, config, needsPrimary, timeoutMs, log }) })),
  );
  /** What worked last, and is used until it fails. */
  let current: (typeof routes)[number] | undefined;

  async function connect(): Promise<Connection> {
    const causes = new Map<Server, unknown>();
    for (const route of new Set(current ? [current, ...routes] : routes)) {
      const earlier = causes.get(route.server);
      // An outage must not lead to plain text.
      if (earlier && !isAboutTls(earlier)) continue;
      try {
        const connection = await route.pool.connect();
        current = route;
        return connection;
      } catch (error) {
        if (current === route) current = undefined;
        if (!earlier || lacksTls(earlier) || !isAboutTls(error)) causes.set(route.server, error);
      }
    }
    const failures = [...causes].map(([server, cause]) => connectionFailure(server, cause));
    throw (
      failures.find((failure) => !(failure instanceof UnavailableError)) ??
      new UnavailableError('database_unavailable', failures.map(({ message }) => message).join(' '))
    );
  }

  async function close(): Promise<void> {
    await Promise.all(routes.map(({ pool }) => pool.close()));
  }

  try {
    await checkServer(await connect(), current!.server);
  } catch (error) {
    await close();
    throw error;
  }
  return { connect, close };
}

async function checkServer(connection: Connection, { address, database }: Server): Promise<void> {
  const [found] = await connection.finish<{ version: number; encoding: string }>(
    "select current_setting('server_version_num')::int / 10000 as version, current_setting('server_encoding') as encoding",
  );
  if (found && found.version < OLDEST_POSTGRES) {
    throw new CrawlfleetError(
      'database_too_old',
      `Postgres at ${address} is version ${found.version}, and crawlfleet needs ${OLDEST_POSTGRES} or later.`,
    );
  }
  if (found?.encoding !== 'UTF8') {
    throw new CrawlfleetError(
      'database_encoding',
      `The database "${database}" is encoded in ${found?.encoding}, and crawlfleet needs one created with ENCODING 'UTF8'.`,
    );
  }
}
