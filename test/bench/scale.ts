import { setTimeout as sleep } from 'node:timers/promises';
import { crawlReport } from '@crawlfleet/client';
import { requireCrawl } from '@crawlfleet/database';
import { createCrawl } from '@crawlfleet/frontier';
import { indexPages, searchPages } from '@crawlfleet/search-index';
import { dice, type GeneratedWeb } from '../support/generated-web.mjs';
import { crawlfleet, openBenchDatabase, percentile, timesOf, type Bench, type Scenario } from './harness.ts';

/** Runs commands, and counts the pages that are served in some seconds after a warm-up. */
async function steadyRate(
  bench: Bench,
  web: GeneratedWeb,
  commands: string[][],
  seconds: number,
  meanwhile = async () => {},
) {
  const running = commands.map((command) => bench.start(crawlfleet(...command)));
  for (let waited = 0; web.distinct === 0 && waited < 600; waited++) await sleep(100);
  await sleep(bench.sized(8000, 200));
  const [start, before] = [performance.now(), web.distinct];
  await sleep(bench.sized(1000 * seconds, 500));
  const rate = (1000 * (web.distinct - before)) / (performance.now() - start);
  await meanwhile();
  await Promise.all(running.map(({ child, result }) => (child.kill(), result)));
  return rate;
}

/** Writes what a crawl would hold if it had found all the web's URLs and fetched none. */
function fillFrontier(crawlId: number, { hosts, pages, port, size }: GeneratedWeb) {
  return `
    SET maintenance_work_mem = '1GB';
    ALTER TABLE urls DROP CONSTRAINT urls_key_key;
    INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
    SELECT n + 1, ${crawlId}, 1, left(encode(sha256(convert_to('${crawlId} ' || url, 'UTF8')), 'hex'), 32)::uuid, 0, 'page', host, url
    FROM (SELECT generate_series(0, ${size - 1}) AS n) numbers, format('h%s.localhost', n / ${pages}) AS host, format('http://%s:${port}/p/%s', host, n % ${pages}) AS url;
    ALTER TABLE urls ADD UNIQUE (key);
    INSERT INTO frontier (url_id, rank, crawl_id, lane, attempts, is_free, host) SELECT id, 1, crawl_id, 1, 0, false, host FROM urls;
    INSERT INTO queues (host, crawl_id, domain, size, free_urls, pages, due_at, seeded, trusted)
    SELECT host, ${crawlId}, host, ${pages}, 0, 0, now(), false, false FROM generate_series(0, ${hosts - 1}) n, format('h%s.localhost', n) AS host;
    INSERT INTO counters VALUES (${crawlId}, 'state', 'queued', ${size}), (${crawlId}, 'total', 'pending', ${size});
    UPDATE crawls SET last_url_id = ${size}`;
}

const COMMON_CHARACTERS =
  '的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动同工也能下过子说产种面而方后多定行学法所民得经';

export const SCALE: Record<string, Scenario> = {
  async polite(bench) {
    await bench.servers();
    const web = await bench.web({ hosts: bench.sized(1000), pages: 100, latency: 200 });
    await bench.crawl('c', web.seeds, ['--delay', '1s', '--detach']);
    return {
      'pages/s': await steadyRate(bench, web, [['crawl', '--name', 'c']], 30),
      allowed: web.hosts / 1.2,
      'least gap ms': web.leastGap,
    };
  },

  async fetchers(bench) {
    const figures = {};
    for (const count of [1, 2, 4]) {
      await bench.servers();
      const web = await bench.web({ hosts: bench.sized(200, 8), pages: 100, latency: 500 });
      await bench.crawl('c', web.seeds, ['--delay', '0', '--detach']);
      const fetchers = Array.from({ length: count }, () => ['fetcher', '--concurrency', '16']);
      figures[`pages/s with ${count}`] = await steadyRate(bench, web, [['scheduler'], ['parser'], ...fetchers], 15);
    }
    return figures;
  },

  async frontier(bench) {
    const figures = {};
    for (const hosts of [bench.sized(500), bench.sized(100_000)]) {
      const query = await bench.servers();
      const web = await bench.web({ hosts, pages: 100, nameOf: (host) => `h${host}.localhost` });
      const database = await openBenchDatabase(bench);
      const crawl = await createCrawl(database, 'c', {
        scope: 'all',
        allowPrivate: true,
        delay: 0,
        connectionsPerHost: 8,
      });
      await query(fillFrontier(crawl!.id, web));
      // Autovacuum does this as a real frontier grows. Without it, the first read of each block also rewrites it.
      await query('VACUUM ANALYZE');
      await query('CHECKPOINT');
      figures[`bytes a queued URL of ${web.size}`] =
        (await query(`SELECT pg_total_relation_size('urls') + pg_total_relation_size('frontier') AS size`))[0].size /
        web.size;
      const timeStatus = async () => {
        figures[`status ms at ${web.size}`] = percentile(
          await timesOf(9, async () => crawlReport({ database } as never, await requireCrawl(database, 'c'))),
          0.5,
        );
      };
      figures[`pages/s at ${web.size}`] = await steadyRate(bench, web, [['crawl', '--name', 'c']], 30, timeStatus);
    }
    return figures;
  },

  async search(bench) {
    const query = await bench.servers();
    const database = await openBenchDatabase(bench);
    const [{ id }, pages, roll] = [(await createCrawl(database, 'c', {}))!, bench.sized(1_000_000, 1000), dice(1)];
    // Low numbers come up far more often, as common words do.
    const skewed = (limit: number) => Math.floor(limit ** (roll(1000) / 1000)) - 1;
    const word = () => `w${skewed(50_000).toString(36)}x`;
    const characters = (count: number) =>
      Array.from({ length: count }, () => COMMON_CHARACTERS[skewed(COMMON_CHARACTERS.length)]).join('');
    await query(`
      INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
      SELECT n, ${id}, 1, lpad(to_hex(n), 32, '0')::uuid, 0, 'page', 'a.test', 'http://a.test/' || n FROM generate_series(1, ${pages}) n`);
    for (let first = 1; first <= pages; first += 2000) {
      const entries = Array.from({ length: Math.min(2000, pages + 1 - first) }, (_, index) => {
        const [urlId, title] = [
          first + index,
          index % 3 === 0 ? characters(10) : Array.from({ length: 5 }, word).join(' '),
        ];
        const read = { lang: null, charset: null, charsetSource: null };
        return { urlId, title, url: `http://a.test/${urlId}`, host: 'a.test', digest: String(urlId), ...read };
      });
      await database.transaction((sql) => sql.batch({ indexed: indexPages(id, entries) }));
    }
    await query('VACUUM ANALYZE');
    const kinds = {
      word,
      'two words': () => `${word()} ${word()}`,
      character: () => characters(1),
      'three characters': () => characters(3),
    };
    const figures = { pages };
    for (const [kind, queryOf] of Object.entries(kinds)) {
      figures[`${kind}, p95 ms`] = percentile(
        await timesOf(bench.sized(200, 5), () => searchPages(database, { query: queryOf(), limit: 20 })),
        0.95,
      );
    }
    return figures;
  },
};
