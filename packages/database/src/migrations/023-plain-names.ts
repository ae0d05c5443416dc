import { hash } from 'node:crypto';
import type { Sql } from '../database.ts';

/** SQL for a JSON text with other keys. Within a string a quote is escaped, so only keys match. */
const withKeys = (text: string, keys: Record<string, string>): string =>
  Object.entries(keys).reduce((sql, [old, key]) => `replace(${sql}, '"${old}":', '"${key}":')`, text);

const TRAP = `'^URLs like (\\S+) kept giving'`;

const outcomes = (text: string): string => `
  regexp_replace(${withKeys(text, { sentence: 'message' })},
    '"problem": ?\\{"code": ?"trap", ?"message": ?"URLs like (\\S+) kept giving', '"trap":"\\1",\\&', 'g')`;

const ORIGIN_KEYS = {
  sentence: 'message',
  silences: 'consecutiveFailures',
  refusals: 'consecutive403s',
  aside: 'breaker',
};

export const PLAIN_NAMES_SQL = `
-- Older workers fail on the names below before they can change anything.
DROP FUNCTION refuse_older_worker CASCADE;

ALTER TABLE chores RENAME TO bulk_tasks;
ALTER TABLE bulk_tasks RENAME filter TO options;
ALTER INDEX chores_pkey RENAME TO bulk_tasks_pkey;
ALTER SEQUENCE chores_id_seq RENAME TO bulk_tasks_id_seq;

ALTER TABLE depth_fixes RENAME TO rechecks;
ALTER INDEX depth_fixes_pkey RENAME TO rechecks_pkey;

ALTER TABLE frontier RENAME revisit TO is_free;
ALTER TABLE queues RENAME revisits TO free_urls;
ALTER TABLE queues RENAME stride TO batch_size;
UPDATE deltas SET queues = ${withKeys('queues::text', { revisits: 'freeUrls' })}::json;

ALTER TABLE origins RENAME aside TO breaker_code;
ALTER INDEX origins_aside RENAME TO origins_with_breaker;
UPDATE origins SET state = ${withKeys('state::text', ORIGIN_KEYS)}::json;

ALTER TABLE pages RENAME sentence TO message;
ALTER TABLE pages ADD blocking_trap text;
-- Format 1 did not keep why a revisit failed.
UPDATE pages SET revisit_problem = coalesce(
  ${withKeys('revisit_problem::text', { sentence: 'message' })},
  '{"code": "unreachable", "message": "The last recrawl could not fetch it."}')::json
WHERE change = 'unreachable';
UPDATE pages SET blocking_trap = substring(coalesce(revisit_problem ->> 'message', message) FROM ${TRAP})
WHERE code = 'trap' OR revisit_problem ->> 'code' = 'trap';

ALTER TABLE backlog RENAME outcomes TO items;
ALTER TABLE backlog ADD type text NOT NULL DEFAULT 'pages';
UPDATE backlog SET type = CASE WHEN items ~ '"state": ?"index"' THEN 'text' ELSE 'pages' END, items = ${outcomes('items')};
-- Each was a list of one.
UPDATE renders SET outcome = btrim(${outcomes('outcome')}, '[]');

-- Format 1 could end a crawl while URLs were still queued.
UPDATE crawls c SET state = 'paused', ended_at = NULL
WHERE state = 'finished' AND reason IS NULL AND EXISTS (SELECT FROM frontier WHERE crawl_id = c.id);

-- An unfinished copy holds rows in the old form. With another source it is begun again.
UPDATE copies SET source = '';

COMMENT ON TABLE backlog IS 'Work for parsers, an entry for each segment.';
COMMENT ON COLUMN backlog.type IS '"pages" holds outcomes to record, and "text" recorded pages to index.';
COMMENT ON COLUMN backlog.pages IS 'How many of its items hold a place in the page budget.';
COMMENT ON COLUMN backlog.new_bytes IS 'Stored bytes that the counters do not have yet.';
COMMENT ON COLUMN bans.crawl_id IS '0 stands for all crawls.';
COMMENT ON TABLE bulk_tasks IS 'Changes to all URLs of a crawl, done a range of ids at a time.';
COMMENT ON COLUMN crawls.reason IS 'The limit that paused or ended it.';
COMMENT ON COLUMN crawls.round IS '0 for the first pass. Each recrawl adds one.';
COMMENT ON TABLE deltas IS 'What commits add to counters, queues and left_out_hosts, until a scheduler folds it in.';
COMMENT ON TABLE frontier IS 'URLs that wait for a fetcher, in the order of lane and rank.';
COMMENT ON COLUMN frontier.is_free IS 'It spends no page budget.';
COMMENT ON COLUMN frontier.rank IS 'The depth, or minus the importance. In the lanes of retries, when it is due.';
COMMENT ON TABLE hosts IS 'The pace of a host, shared by all crawls.';
COMMENT ON TABLE leases IS 'At most one for a host. Without a worker it is an offer.';
COMMENT ON COLUMN leases.quota IS 'The most URLs in its batch.';
COMMENT ON COLUMN leases.allowance IS 'The most of those that may spend the page budget.';
COMMENT ON TABLE origins IS 'What a crawl knows of a scheme, host and port, such as its robots.txt.';
COMMENT ON COLUMN origins.breaker_code IS 'Set while its circuit breaker is open.';
COMMENT ON TABLE pages IS 'The results. A URL that has no page and is not left out is queued.';
COMMENT ON COLUMN pages.kind IS 'Set if it was fetched as an asset or an external link.';
COMMENT ON COLUMN pages.links IS 'Ids of URLs. The target of a redirect is first, and embeds are last.';
COMMENT ON COLUMN pages.position IS 'The order for export --follow. Null until a follower numbers it.';
COMMENT ON COLUMN pages.revisit_problem IS 'Why the last revisit failed, when the page kept its good row.';
COMMENT ON COLUMN pages.trap_pattern IS 'The URL pattern whose earlier pages it is near-identical to.';
COMMENT ON COLUMN pages.blocking_trap IS 'The pattern of the trap that kept it from being fetched.';
COMMENT ON TABLE queues IS 'The share of one crawl in the frontier at one host.';
COMMENT ON COLUMN queues.free_urls IS 'How many of its URLs spend no page budget.';
COMMENT ON COLUMN queues.pages IS 'Pages that spend the budget, or hold a place in it.';
COMMENT ON COLUMN queues.held_by IS 'The setting whose budget is spent.';
COMMENT ON TABLE rechecks IS 'URLs to which a scheduler applies the rules again, since a commit changed what their rows follow from.';
COMMENT ON TABLE renders IS 'Outcomes that wait for a browser. They go back to the backlog afterwards.';
COMMENT ON TABLE roots IS 'What the seeds put within each kind of scope.';
COMMENT ON TABLE urls IS 'Every URL that a crawl has seen.';
COMMENT ON COLUMN urls.kind IS 'What it is to be fetched as.';
COMMENT ON COLUMN urls.depths IS 'Its least depth for each way that it was found. Null if kind and depth say it all.';
COMMENT ON COLUMN urls.left_out IS 'The rule that leaves it out.';
COMMENT ON COLUMN urls.via_trap IS 'Set while only near-identical pages link to it: their pattern.';
`;

const JARS = `
  SELECT host, crawl_id AS "crawlId", cookies, settings FROM queues q JOIN crawls c ON c.id = q.crawl_id
  WHERE (host, crawl_id) > ($1, $2) AND cookies IS NOT NULL ORDER BY host, crawl_id LIMIT 1000`;

interface Jar {
  host: string;
  crawlId: number;
  cookies: string;
  settings: { header?: string[]; cookie?: string[]; cookieFile?: string | null };
}

/**
 * A cookie notes the digest of those that the user had given when it was set. Migrations 1 and 2 knew neither that
 * nor a cookie's Domain, so their cookies are taken to belong to the ones that the crawl has now.
 */
export async function markCookies(sql: Sql): Promise<void> {
  for (
    let jars: Jar[] = [];
    (jars = await sql.query<Jar>(JARS, [jars.at(-1)?.host ?? '', jars.at(-1)?.crawlId ?? 0])).length > 0;
  ) {
    for (const { host, crawlId, cookies, settings } of jars) {
      const stored = JSON.parse(cookies) as { given?: string }[];
      if (stored.every(({ given }) => given !== undefined)) continue;
      const inHeaders = (settings.header ?? []).flatMap(
        (line) => /^cookie:\s*(.*)/i.exec(line)?.[1]?.split(/;\s*/) ?? [],
      );
      const text = [...inHeaders.filter(Boolean), ...(settings.cookie ?? [])].join(';') + (settings.cookieFile ?? '');
      const given = text && hash('sha1', text).slice(0, 8);
      const marked = JSON.stringify(
        stored.map((cookie) => ({ given, mayBeShared: cookie.given === undefined || undefined, ...cookie })),
      );
      await sql.query('UPDATE queues SET cookies = $3 WHERE host = $1 AND crawl_id = $2', [host, crawlId, marked]);
    }
  }
}
