// A crawl of a million pages with 50 links each, written straight into Postgres.
import { packSegment } from '@crawlfleet/archive';
import { openDatabase, putBlob, type Database } from '@crawlfleet/database';
import { createCrawl } from '@crawlfleet/frontier';
import { silentLog } from '@crawlfleet/model';
import { captureOf } from '../support/captures.ts';
import { crawlfleet, percentile, timesOf, type Bench, type Scenario } from './harness.ts';
import { realistic } from './pages.ts';

/** Page n links to the home page, and to the pages these many after it. So the home page leads to them all. */
const STEPS = Array.from({ length: 49 }, (_, index) => (index + 1) ** 2 * 7919);
const DEAD_PAGES = 20;
const urlOf = (id: number) => `http://a.test/p/${id}`;

const fillGraph = (crawlId: number, pages: number) => `
  INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
  SELECT n, ${crawlId}, 1, left(encode(sha256(convert_to('${crawlId} ' || url, 'UTF8')), 'hex'), 32)::uuid, 0, 'page', 'a.test', url
  FROM generate_series(1, ${pages}) n, format('http://a.test/p/%s', n) AS url;
  INSERT INTO pages (url_id, crawl_id, status, attempts, truncated, noindex, nofollow, needs_javascript, set_cookie, link_step,
    state, title, digest, has_fragment_links, links)
  SELECT n, ${crawlId}, 200, 1, false, false, false, false, false, 1, 'done', 'Page ' || n, md5(n::text), false,
    ARRAY[1, ${STEPS.map((step) => `(n + ${step - 1}) % ${pages} + 1`).join(', ')}]
  FROM generate_series(1, ${pages}) n;
  INSERT INTO seeds VALUES (${crawlId}, 1);
  UPDATE crawls SET last_url_id = ${pages}, state = 'finished'`;

function captureOfPage(id: number, pages: number) {
  const capture = captureOf({ url: urlOf(id), headers: [] });
  const response = {
    setHeader: (name: string, value: string) => (capture.headers.push([name, value]), response),
    end: (body: Buffer<ArrayBuffer>) => (capture.body = body),
  };
  const hrefs = [1, ...STEPS.map((step) => ((id + step - 1) % pages) + 1)].map((target) => `/p/${target}`);
  realistic(response, { number: id, title: `Page ${id}`, hrefs });
  return capture;
}

/** Only the pages whose anchor text will be asked for get bytes. */
async function storeBytes(database: Database, crawlId: number, ids: number[], pages: number) {
  const { bytes, spans } = packSegment(ids.map((id) => captureOfPage(id, pages)) as never);
  await putBlob(database, 'bench/links', bytes);
  await database.query(
    `WITH segment AS (INSERT INTO segments (crawl_id, location, key, bytes) VALUES ($1, 'postgres', 'bench/links', $2) RETURNING id)
     UPDATE pages SET segment_id = segment.id, span_offset = span."offset", span_length = span.length
     FROM segment, json_to_recordset($3::json) AS span (id bigint, "offset" integer, length integer)
     WHERE crawl_id = $1 AND url_id = span.id`,
    [crawlId, bytes.length, JSON.stringify(spans.map((span, at) => ({ ...span, id: ids[at] })))],
  );
}

/** Counts lines without holding them, and ends the command after so many. */
async function countLines(bench: Bench, limit: number, ...args: string[]) {
  const result = await bench.run([
    'bash',
    '-c',
    `exec "$@" > >(head -n ${limit} | wc -l)`,
    'bash',
    ...crawlfleet(...args),
  ]);
  return { ...result, lines: Number(result.output) };
}

function expectCount(what: string, found: number, expected: number) {
  if (found !== expected) throw new Error(`${what} gave ${found} lines, and not ${expected}.`);
}

export const links: Scenario = async (bench) => {
  const query = await bench.servers();
  const databaseUrl = bench.env.CRAWLFLEET_DATABASE_URL;
  const database = await openDatabase({ databaseUrl, dataDir: '', create: true, log: silentLog });
  bench.later(() => database.close());
  const [{ id }, pages] = [(await createCrawl(database, 'c', {}))!, bench.sized(1_000_000, 10_000)];
  const dead = Array.from({ length: DEAD_PAGES }, (_, index) => 2 + Math.floor((index * pages) / (DEAD_PAGES + 3)));
  const sourcesOf = (target: number) =>
    [...new Set(STEPS.map((step) => ((((target - 1 - step) % pages) + pages) % pages) + 1))].filter(
      (source) => !dead.includes(source),
    );
  await query(fillGraph(id, pages));
  await query(`
    UPDATE pages SET state = 'failed', status = 404, code = 'http_404', message = 'Not Found', links = '{}'
    WHERE url_id IN (${dead.join()})`);
  await storeBytes(database, id, [...new Set(dead.flatMap(sourcesOf))], pages);
  await query('VACUUM ANALYZE');

  async function linksTo(target: number) {
    const { output, seconds } = await bench.run(crawlfleet('links', 'c', '--to', urlOf(target), '--json'));
    expectCount('links --to', output.match(/"text":"Entry \d+"/g)?.length ?? 0, sourcesOf(target).length);
    return seconds;
  }
  const first = await linksTo(dead[0]);
  const [later, starts]: number[][] = [[], []];
  for (const target of dead.slice(1, 6)) {
    later.push(await linksTo(target));
    starts.push((await bench.run(crawlfleet('why', 'c', urlOf(target)))).seconds);
  }
  const [{ size, total }] = await query(`
    SELECT pg_total_relation_size('link_buckets') AS size,
      (SELECT count(*) FROM pages WHERE state = 'done') * ${STEPS.length + 1} AS total`);

  const listed = bench.sized(2_000_000, 1000);
  const listing = await countLines(bench, listed, 'links', 'c', '--columns', 'from,url', '--json');
  expectCount('links', listing.lines, listed);
  const broken = await countLines(bench, total, 'report', 'c', 'broken', '--json');
  expectCount('report broken', broken.lines, dead.flatMap(sourcesOf).length);

  const server = await bench.serve();
  const [firstPage, laterPage] = await timesOf(2, async (index) => {
    const response = await fetch(`${server.url}/crawls/c/reports/broken${index > 0 ? '?after=100_100' : ''}`);
    if (!(await response.text()).includes('Entry ')) throw new Error(`The report's page answered ${response.status}.`);
  });
  return {
    links: Number(total),
    'first --to s': first,
    'later --to s': percentile(later, 0.5),
    'why, to compare, s': percentile(starts, 0.5),
    'index bytes a link': size / total,
    'links listed a second': listed / listing.seconds,
    'listing MB': listing.megabytes,
    'report broken s': broken.seconds,
    'report MB': broken.megabytes,
    'its first page in the dashboard, s': firstPage / 1000,
    'a later page, s': laterPage / 1000,
  };
};
