// The rows of a broad crawl in mid-course, written with set-based SQL.
import type { Sql } from '@crawlfleet/database';
import { NEW_ORIGIN } from '@crawlfleet/model';
import { LANE } from '@crawlfleet/rules';

export const URLS_A_HOST = 30;
const QUEUED_A_HOST = 10;
const HOSTS_AN_ADDRESS = 4;
/** One host in so many has never been visited. */
const NEW_HOST_EVERY = 10;
export const BATCH_SIZE = 6;

export const urlOf = (host: number, page: number | string) => `https://h${host}.test/articles/${page}`;
export const numberOf = (host: string) => Number.parseInt(host.slice(1));
/** Nothing connects to it. */
export const addressOf = (host: number) => `fd00::${Math.floor(host / HOSTS_AN_ADDRESS)}`;
export const VISITED_ORIGIN = { ...NEW_ORIGIN, robots: 'User-agent: *\nDisallow: /cart', hasServedPage: true };

const INDEXES = `
  SELECT coalesce('ALTER TABLE ' || indrelid::regclass || ' DROP CONSTRAINT ' || conname, 'DROP INDEX ' || indexrelid::regclass) AS drop,
    coalesce('ALTER TABLE ' || indrelid::regclass || ' ADD CONSTRAINT ' || conname || ' ' || pg_get_constraintdef(c.oid),
      pg_get_indexdef(indexrelid)) AS build
  FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid WHERE indrelid = $1::regclass`;

async function fill(sql: Sql, table: string, rows: string) {
  const indexes = await sql.query<{ drop: string; build: string }>(INDEXES, [table]);
  // Under wal_level minimal, a table that is truncated in the same transaction is filled without a log.
  await sql.query(`
    SET LOCAL maintenance_work_mem = '1500MB';
    TRUNCATE ${table};
    ${indexes.map(({ drop }) => drop).join(';')};
    INSERT INTO ${table} ${rows};
    ${indexes.map(({ build }) => build).join(';')}`);
  // Autovacuum does this as a real table grows. It would otherwise run during the measurement.
  await sql.query(`VACUUM ANALYZE ${table}`);
}

/** A host's URLs lie far apart in the tables, as they do when they are found over time. Those not queued are left out. */
export async function loadCrawl(sql: Sql, crawlId: number, hosts: number) {
  const [urls, queued] = [hosts * URLS_A_HOST, hosts * QUEUED_A_HOST];
  const numbered = (count: number) => `(
    SELECT n, 'h' || (n % ${hosts})::text || '.test' AS host FROM (SELECT generate_series(0, ${count - 1}) AS n) numbers
    OFFSET 0) numbered`;
  const visited = `${numbered(hosts)} WHERE n % ${NEW_HOST_EVERY} > 0`;
  const tables = {
    urls: `(id, crawl_id, depth, key, hops, kind, host, url, left_out)
      SELECT n + 1, ${crawlId}, 1, encode(substr(sha256(('${crawlId} ' || url)::bytea), 1, 16), 'hex')::uuid, 0, 'page', host, url,
        CASE WHEN n >= ${queued} THEN 'excluded' END
      FROM (SELECT *, 'https://' || host || '/articles/' || (n / ${hosts})::text AS url FROM ${numbered(urls)} OFFSET 0) known`,
    frontier: `(url_id, rank, crawl_id, lane, attempts, is_free, host)
      SELECT n + 1, 1, ${crawlId}, ${LANE.fresh}, 0, false, host FROM ${numbered(queued)}`,
    queues: `(host, crawl_id, domain, size, free_urls, pages, batch_size, due_at, seeded, trusted)
      SELECT host, ${crawlId}, host, ${QUEUED_A_HOST}, 0, 0, ${BATCH_SIZE}, now() - random() * interval '1 hour', false, false
      FROM ${numbered(hosts)}`,
    hosts: `(host, ready_at, delay_ms, response_ms, address)
      SELECT host, now() - interval '1 hour', 500, 100, 'fd00::' || n / ${HOSTS_AN_ADDRESS} FROM ${visited}`,
    origins: `(host, crawl_id, origin, state)
      SELECT host, ${crawlId}, 'https://' || host, '${JSON.stringify(VISITED_ORIGIN)}' FROM ${visited}`,
  };
  const waiting = Object.entries(tables).values();
  async function work() {
    for (const [table, rows] of waiting) await fill(sql, table, rows);
  }
  await Promise.all([work(), work()]);
  await sql.query(`
    INSERT INTO counters VALUES (${crawlId}, 'state', 'queued', ${queued}), (${crawlId}, 'total', 'pending', ${queued});
    UPDATE crawls SET last_url_id = ${urls};
    CHECKPOINT`);
}
