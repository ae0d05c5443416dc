import type { Sql } from '@crawlfleet/database';
import type { OriginState, Problem } from '@crawlfleet/model';

export interface OriginFacts {
  origin: string;
  /** Null until robots.txt has been read; empty when there is none. */
  robots: string | null;
  robotsProblem: Problem | null;
  breaker: Problem | null;
}

export interface QueuedUrl {
  url: string;
  attempts: number;
  lastError: string | null;
}

export interface HostFacts {
  address: string | null;
  /** Its first schemes and ports, and how many it has. */
  origins: OriginFacts[];
  originCount: number;
  /** The URLs that come next. */
  queue: QueuedUrl[];
  traps: { host: string; pattern: string; pages: number }[];
}

const MAX_ORIGINS = 10;
const MAX_QUEUED = 10;

const OF_HOST = 'host = $2 AND crawl_id = $1';
const listOf = (query: string): string => `to_json(ARRAY(SELECT item FROM (${query}) item))`;

const FACTS = `
  SELECT h.address,
    ${listOf(`SELECT origin, state FROM origins WHERE ${OF_HOST} ORDER BY origin LIMIT ${MAX_ORIGINS}`)} AS origins,
    (SELECT count(*) FROM origins WHERE ${OF_HOST}) AS "originCount",
    ${listOf(`
      SELECT (SELECT url FROM urls WHERE crawl_id = $1 AND id = url_id) AS url, attempts, last_error AS "lastError"
      FROM frontier WHERE ${OF_HOST} ORDER BY lane, rank, url_id LIMIT ${MAX_QUEUED}`)} AS queue,
    ${listOf(`SELECT host, pattern, pages FROM traps WHERE ${OF_HOST} AND NOT lifted ORDER BY found_at`)} AS traps
  FROM queues q LEFT JOIN hosts h USING (host) WHERE ${OF_HOST}`;

type Selected = Omit<HostFacts, 'origins'> & {
  origins: { origin: string; state: OriginState }[];
};

/** Undefined if the crawl has never had a URL at the host. */
export async function hostFacts(sql: Sql, crawlId: number, host: string): Promise<HostFacts | undefined> {
  const [facts] = await sql.query<Selected>(FACTS, [crawlId, host]);
  if (!facts) return undefined;
  const origins = facts.origins.map(({ origin, state }): OriginFacts => {
    const { robots, robotsProblem, breaker } = state;
    return { origin, robots, robotsProblem, breaker: breaker && { code: breaker.code, message: breaker.message } };
  });
  return { ...facts, origins };
}
