import { changeSettings, isReparsed, removeCrawl, search, startRecrawl, startReparse } from '@crawlfleet/client';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { commandLine, parseLines } from '../support/cli.ts';
import { describeEngine, type Engine } from '../support/engine.ts';
import { sharedServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { reply, serveSite, text, type Route } from '../support/site.ts';

const article = (title: string, body: string) =>
  text(`<title>${title}</title><nav><a href="/menu">Sidebar</a></nav><main>${body}</main>`);

async function crawlSite(engine: Engine, routes: Record<string, Route>, settings: object = { fullText: true }) {
  const site = await serveSite(routes);
  const seeds = Object.keys(routes).map((path) => site.origin + path);
  const handle = await engine.crawl(seeds, { maxDepth: 0, ...settings });
  const results = async (query: string) => (await search(engine, query, { crawl: handle.crawl.name })).results;
  const paths = async (query: string) => (await results(query)).map(({ url }) => new URL(url).pathname);
  return { ...handle, site, results, paths };
}

/** Entries for 5,000 more pages like the one of this title, over several of the index's windows. Later pages lie far beyond. */
const copiesOfEntry = (title: string) => `
  WITH copies AS (
    INSERT INTO text_entries (position, crawl_id, url_id, source, terms, sequence, body) OVERRIDING SYSTEM VALUE
    SELECT (SELECT max(position) FROM text_entries) + n * 20, crawl_id, -n, source, terms, sequence, body
    FROM text_entries JOIN pages USING (crawl_id, url_id), generate_series(1, 5000) n WHERE title = '${title}'
    RETURNING position)
  SELECT setval(pg_get_serial_sequence('text_entries', 'position'), max(position) + 200000) FROM copies`;

describeEngine('full text', 'both', (engine) => {
  test('ranks the exact title, then titles, headings and text, and a rare word above a common one', async () => {
    const { paths } = await crawlSite(
      engine,
      {
        '/text': article('Notes', '<p>Some lanterns are lit at dusk, with oil and oil and oil.</p>'),
        '/heading': article('Lights', '<h2>A lantern</h2><p>It burns oil.</p>'),
        '/title': article('Lantern care', '<p>Trim the wick.</p>'),
        '/exact': article('Lantern', '<p>A light.</p>'),
        '/dusk': article('Evening', '<p>From dusk to dusk to dusk, one burns a drop of oil.</p>'),
        '/oil': article('Fuel', '<p>Whale oil.</p>'),
        '/copy': article('Fuel', '<p>Whale oil.</p>'),
        '/map.pdf': text('%PDF-1.4', 'application/pdf'),
      },
      { fullText: true, accept: ['*/*'] },
    );
    expect(await paths('lantern')).toEqual(['/exact', '/title', '/heading', '/text']);
    expect(await paths('oil dusk')).toEqual(['/dusk', '/text']);
    expect(await paths('whale')).toHaveLength(1);
    expect(await paths('map')).toEqual(['/map.pdf']);
    expect(await paths('sidebar')).toEqual([]);
  });

  test('takes phrases, exclusions, sites, prefixes and Chinese, however far into a page', async () => {
    const { paths, results, site } = await crawlSite(engine, {
      '/long': article('Long', `<p>${'key of foreign coins '.repeat(5000)}and a foreign key at last.</p>`),
      '/apart': article('Apart', '<p>A key to foreign keys, and its configuration in pg_dump.</p>'),
      '/zh': article('首页', '<p>欢迎来到北京大学新闻网，谈發展。</p>'),
    });
    expect(await paths('"foreign key"')).toEqual(['/long']);
    expect(await paths('foreign -"foreign key"')).toEqual(['/apart']);
    expect(await paths('foreign -coin')).toEqual(['/apart']);
    expect(await paths(`coins site:${site.host}`)).toEqual(['/long']);
    expect(await paths(`coins -site:${site.host}`)).toEqual([]);
    for (const query of ['configurat', 'key conf', 'pg_dump', 'dump']) expect(await paths(query)).toEqual(['/apart']);
    for (const query of ['北京大学', '北京新闻', '谈发展']) expect(await paths(query)).toEqual(['/zh']);
    expect(await paths('"大学北京"')).toEqual([]);
    const [{ snippet, snippetMatches }] = await results('"foreign key"');
    expect(snippet).toMatch(/^….{30,60} foreign key at last\.$/);
    expect(snippetMatches.map((range) => snippet!.slice(...range))).toEqual(['foreign key']);
  });

  test('follows a recrawl, a reparse and a delete', async () => {
    const routes = {
      '/changes': article('One', '<p>Granite</p>'),
      '/goes': article('Two', '<p>Granite</p>'),
      '/stays': article('Three', '<p>Granite</p> <p class=ad>Copper</p>'),
    };
    const handle = await crawlSite(engine, routes, {});
    const { crawl, paths } = handle;
    const settled = () => expect.poll(() => isReparsed(engine, crawl)).toBe(true);
    const entries = async () =>
      (await engine.database.query('SELECT FROM text_entries WHERE crawl_id = $1', [crawl.id])).length;
    expect(await paths('granite')).toEqual([]);
    await startReparse(engine, crawl, { fullText: true });
    await settled();
    expect(await paths('granite')).toHaveLength(3);

    Object.assign(routes, { '/changes': article('One', '<p>Marble</p>'), '/goes': reply(404) });
    await startRecrawl(engine, crawl, {});
    await handle.finish();
    expect([await paths('granite'), await paths('marble'), await paths('copper')]).toEqual([
      ['/stays'],
      ['/changes'],
      ['/stays'],
    ]);

    await changeSettings(engine, crawl, { drop: ['.ad'] });
    await settled();
    expect([await paths('copper'), await entries()]).toEqual([[], 2]);
    await removeCrawl(engine, crawl);
    expect(await entries()).toBe(0);
  });

  test('pages through every match once, with and without text, while more pages arrive', async () => {
    const routes = Object.fromEntries(
      Array.from({ length: 530 }, (_, n) => [
        `/${n}`,
        article(`Page ${n}`, `<p>${'thistle '.repeat(1 + (n % 5))}</p>`),
      ]),
    );
    await crawlSite(engine, routes, { fullText: true, connectionsPerHost: 8 });
    const plain = await crawlSite(
      engine,
      { '/exact': article('Thistle', ''), '/field': article('A thistle field', '') },
      {},
    );
    const all = (await search(engine, 'thistle', { limit: 1000 })).results;
    expect(new Set(all.map(({ url }) => url)).size).toBe(532);
    expect(all[0]).toMatchObject({ url: `${plain.site.origin}/exact`, snippet: null });

    let page = await search(engine, 'thistle', { limit: 170 });
    await crawlSite(engine, { '/late': article('Thistle thistle', '<p>Thistle.</p>') });
    await crawlSite(engine, { '/later': article('Thistle down', '') }, {});
    const paged = [...page.results];
    while (page.next) {
      page = await search(engine, 'thistle', { limit: 170, cursor: page.next });
      paged.push(...page.results);
    }
    expect(paged.map(({ url }) => url)).toEqual(all.map(({ url }) => url));
  });

  test('says when it has not checked every page for a phrase, and goes on from there', async () => {
    const early = await crawlSite(engine, {
      '/first': article('First', '<p>Ebb then flow.</p>'),
      '/other': article('Other', '<p>Flow then ebb.</p>'),
    });
    await engine.database.query(copiesOfEntry('Other'));
    const late = await crawlSite(engine, { '/last': article('Last', '<p>Ebb then flow again.</p>') });
    // Candidates are read in the table's order, and the last page may have gone into a gap among the first.
    await engine.database.query('CLUSTER text_entries USING text_entries_in_order');
    for (const query of ['"ebb then flow"', 'ebb -"flow then"', '"ebb then flow" flo']) {
      const first = await search(engine, query);
      expect(first).toMatchObject({ results: [{ url: `${early.site.origin}/first` }], isCutShort: true });
      expect(await search(engine, query, { cursor: first.next! })).toMatchObject({
        results: [{ url: `${late.site.origin}/last` }],
        isCutShort: false,
        next: null,
      });
    }
    expect(await search(engine, '"then ebb flow"')).toMatchObject({ results: [], isCutShort: true, hint: null });
    expect((await search(engine, 'again flo')).results).toMatchObject([{ title: 'Last' }]);
  });
});

test('the command, the API and the page mark the match, and keep the text of the web as text', async () => {
  const site = await serveSite({
    '/': article('Home', '<p>Type &lt;script&gt;alert(1)&lt;/script&gt; by the harbours.</p>'),
  });
  const cli = hasServers ? (await sharedServers()).cli : commandLine();
  await cli.run('crawl', site.seed, '--full-text', '--max-depth', '0', '--delay', '0');
  expect(await cli.run('search', 'harbour')).toContain('  Type <script>alert(1)</script> by the **harbours**.\n');
  const marked = { snippet: 'Type <script>alert(1)</script> by the harbours.', snippetMatches: [[38, 46]] };
  expect(parseLines(await cli.run('search', 'harbour', '--json'))).toMatchObject([marked]);
  const server = await cli.serve('serve');
  expect(await (await fetch(new URL('/api/search?q=harbour', server.url))).json()).toMatchObject({ results: [marked] });
  const html = await (await fetch(new URL('/search?q=harbour', server.url))).text();
  expect(html).toContain('&#60;/script&#62; by the <mark>harbours</mark>.');
});

test.skipIf(!hasServers)('the API and the page say that a search was cut short, and the command goes on', async () => {
  const site = await serveSite({
    '/a': article('Other', '<p>Flow then ebb.</p>'),
    '/b': article('Last', '<p>Ebb then flow.</p>'),
  });
  const { cli, databaseUrl } = await sharedServers();
  const crawl = (name: string) =>
    cli.run('crawl', `${site.origin}/${name}`, '--name', name, '--full-text', '--max-depth', '0', '--delay', '0');
  await crawl('a');
  const database = await openDatabase({ databaseUrl, dataDir: '', create: false, log: silentLog });
  await database.query(copiesOfEntry('Other')).finally(() => database.close());
  await crawl('b');
  expect(await cli.run('search', '"ebb then flow"')).toContain('**Ebb then flow**');
  expect((await cli.attempt('search', '"then ebb flow"')).stderr).toContain('Nothing matches.');
  const server = await cli.serve('serve');
  const open = (path: string) => fetch(new URL(path, server.url));
  expect(await (await open('/api/search?q="ebb then flow"')).json()).toMatchObject({ results: [], isCutShort: true });
  const first = load(await (await open('/search?q="ebb then flow"')).text());
  expect(first('main').text()).toContain('The search was cut short');
  const second = load(await (await open(first('main a:contains("Next")').attr('href')!)).text());
  expect(second('.range').text()).toBe('1 result');
});

test('the command, the API and the page say what they corrected, and link to the section', async () => {
  const site = await serveSite({
    '/': article('Home', '<p>Welcome.</p><h2 id=fares>Fares</h2><p>Children go free.</p>'),
  });
  const cli = commandLine();
  await cli.run('crawl', site.seed, '--full-text', '--max-depth', '0', '--delay', '0');
  const sectionUrl = `${site.seed}#fares`;
  expect(await cli.run('search', 'chidlren')).toContain(`  ${sectionUrl}\n  …Fares **Children** go free.`);
  const server = await cli.serve('serve');
  const ask = (path: string) => fetch(new URL(path, server.url));
  expect(await (await ask('/api/search?q=chidlren')).json()).toMatchObject({
    correctedQuery: 'children',
    results: [{ url: site.seed, sectionUrl }],
  });
  const html = await (await ask('/search?q=chidlren+<=>')).text();
  expect(html).toContain(`href="${sectionUrl}"`);
  expect(html).toContain('Searched for: <strong>children &#60;=&#62;</strong>');
  expect(html).toContain('so &#60;=&#62; cannot be searched for');
});
