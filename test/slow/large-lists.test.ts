import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { sharedServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { markup, page, reply, serveSite, text } from '../support/site.ts';
import { Visitor } from '../support/visitor.ts';

const BROKEN = 230;

/** A crawl by separate workers, with a page that links to many that are gone. */
async function crawlOnFleet() {
  const gone = Array.from({ length: BROKEN }, (_, index) => `/gone/${index}`);
  const site = await serveSite({ '/': text(markup('home', '/a', ...gone)), '/a': page('a'), '*': reply(404) });
  const { cli, databaseUrl, finish } = await sharedServers();
  await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', '--detach');
  for (const role of ['scheduler', 'fetcher', 'parser']) cli.start(role);
  await finish('c');
  return { visitor: new Visitor((await cli.serve('serve')).url), databaseUrl };
}

/** Follows Next to the end, and gives each page. */
async function walk(visitor: Visitor, path: string) {
  const pages = [];
  for (let next: string | undefined = path; next;) {
    const shown = await visitor.open(next);
    expect(shown.status).toBe(200);
    const urls = shown.$('tbody [data-label=URL] a').toArray();
    pages.push({ ...shown, range: shown.text('.range'), urls: urls.map((link) => shown.$(link).text()) });
    next = shown.$('[rel=next]').attr('href');
  }
  return pages;
}

test.skipIf(!hasServers)('lists and reports show each row once, with their count, forwards and back', async () => {
  const { visitor } = await crawlOnFleet();
  for (const [path, firstRange] of [
    ['pages?state=failed&kind=page,sitemap,feed', '1 to 50 of 230 URLs'],
    ['pages?hostContains=site&contains=gone', '1 to 50 of 230 URLs'],
    ['reports/broken', '1 to 100 of 230 broken links'],
  ]) {
    const pages = await walk(visitor, `/crawls/c/${path}`);
    const urls = pages.flatMap((each) => each.urls);
    expect([pages[0].range, urls.length, new Set(urls).size]).toEqual([firstRange, BROKEN, BROKEN]);
    expect(pages.at(-1)!.range).toMatch(/^201 to 230 of 230 /);
    expect(pages.slice(1).map(({ $ }) => $('[rel=prev]').attr('href'))).toEqual([
      `/crawls/c/${path.replaceAll(',', '%2C')}`,
      ...pages.slice(1, -1).map((each) => each.path),
    ]);
  }
});

const LARGE = 200_000;

/** Adds rows after the crawl's own. Four of them, far apart, are needles. */
const GROW = `
  WITH crawl AS (UPDATE crawls SET last_url_id = last_url_id + ${LARGE} RETURNING id, last_url_id - ${LARGE} AS last),
  added AS (
    INSERT INTO urls (id, crawl_id, depth, key, hops, kind, host, url)
    SELECT last + n, id, 2, gen_random_uuid(), 0, 'page', 'large.localhost',
      'http://large.localhost/' || CASE WHEN n % ${LARGE / 4} = 0 THEN 'needle/' ELSE 'hay/' END || n
    FROM crawl, generate_series(1, ${LARGE}) n RETURNING id, crawl_id, url)
  INSERT INTO pages (url_id, crawl_id, state, status, change, attempts, truncated, noindex, nofollow, needs_javascript,
    set_cookie, link_step, links)
  SELECT id, crawl_id, 'done', 200, CASE WHEN url LIKE '%needle%' THEN 'changed' ELSE 'unchanged' END,
    1, false, false, false, false, false, 1, '{}' FROM added`;

test.skipIf(!hasServers)('a search that two seconds do not finish goes on with Next, and misses nothing', async () => {
  const { visitor, databaseUrl } = await crawlOnFleet();
  const client = new pg.Client({ connectionString: databaseUrl, options: '-c search_path=crawlfleet' });
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(GROW);
  const needles = [1, 2, 3, 4].map((n) => `http://large.localhost/needle/${(n * LARGE) / 4}`);
  const urlsOf = (pages: { urls: string[] }[]) => pages.flatMap(({ urls }) => urls);

  // The lock uses up the two seconds, however fast the machine is.
  await client.query('BEGIN; LOCK urls');
  const walking = walk(visitor, '/crawls/c/pages?contains=needle');
  const waiting = `SELECT FROM pg_locks WHERE NOT granted AND relation = 'urls'::regclass
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
  await expect.poll(async () => (await client.query(waiting)).rowCount).toBeGreaterThanOrEqual(2);
  await client.query('SELECT pg_sleep(2.1); COMMIT');
  const pages = await walking;
  expect(pages[0].text()).toContain('None so far. Next searches on.');
  expect(urlsOf(pages)).toEqual(needles);
  expect(pages.at(-1)!.range).toMatch(/\b4 URLs$/);

  expect(urlsOf(await walk(visitor, '/crawls/c/pages?change=changed&kind=page&hostContains=large'))).toEqual(needles);
  expect(urlsOf(await walk(visitor, '/crawls/c/pages?code=http_404'))).toHaveLength(BROKEN);
  expect(urlsOf(await walk(visitor, '/crawls/c/reports/broken'))).toHaveLength(BROKEN);
});
