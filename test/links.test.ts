import { isReparsed, queryLinks, removeCrawl, startRecrawl, startReparse } from '@crawlfleet/client';
import { open } from '@crawlfleet/crawlfleet';
import { LINK_COLUMNS } from '@crawlfleet/model';
import { loadPlugin } from '@crawlfleet/parser';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine, parseLines } from './support/cli.ts';
import { anyDatabase } from './support/databases.ts';
import { describeEngine, startEngine, type Engine } from './support/engine.ts';
import { scratchFile } from './support/scratch.ts';
import { page, redirect, serveSite, text } from './support/site.ts';

/** Each link as one line, without the site's origin. */
async function linksOf(engine: Engine, handle, origin: string, filter = {}, options = {}) {
  const query = await queryLinks(engine, await handle.current(), filter);
  const lines: string[] = [];
  for await (const links of query.read({ columns: [...LINK_COLUMNS], ...options })) {
    lines.push(...links.map((link) => LINK_COLUMNS.map((column) => String(link[column])).join('|')));
  }
  return lines.map((line) => line.replaceAll(origin, ''));
}

describeEngine('links', 'both', (engine) => {
  test('have a kind, a rel and a text, and are found by either end as it is typed', async () => {
    const session = 'PHPSESSID=0123456789abcdef0123456789abcdef';
    const site = await serveSite({
      '/': text(`<a href="/书?utm=1" rel="NoOpener">The  <b>book</b></a><a href="/书">Again</a><a href="/书#top">Again</a>
        <img src="/书"><a href="/old">Old</a><a href="/cart?${session}">Cart</a><a href="http://out.localhost/">Out</a>`),
      '/old': redirect('/%E4%B9%A6'),
      '*': page('Other'),
    });
    const crawl = await engine.crawl(site.seed, { stripParam: ['utm'] });
    const links = (filter = {}) => linksOf(engine, crawl, site.origin, filter);
    const book = ['/|/%E4%B9%A6|page|noopener|The book', '/|/%E4%B9%A6|page||Again'];
    const home = [...book, '/|/old|page||Old', '/|/cart|page||Cart', '/|http://out.localhost/|page||Out'];
    const moved = '/old|/%E4%B9%A6|redirect||';

    expect(await links()).toEqual([...home, moved]);
    expect(await links({ from: site.origin })).toEqual(home);
    expect(await links({ to: `${site.host.toUpperCase()}:${site.port}/书?utm=2#x` })).toEqual([...book, moved]);
    expect(await links({ to: `${site.origin}/cart?${session}` })).toEqual(['/|/cart|page||Cart']);
    expect(await links({ to: `${site.origin}/书`, from: `${site.origin}/old` })).toEqual([moved]);
    expect(await links({ to: '/书', from: `<${site.origin}/old>` })).toEqual([moved]);
    expect(await links({ to: `${site.origin}/never` })).toEqual([]);
    expect(await links({ from: `${site.origin}/never` })).toEqual([]);
    await expect(links({ to: 'ftp://a.test/' })).rejects.toMatchObject({ field: 'to' });

    await engine.database.query('DELETE FROM segments WHERE crawl_id = $1', [crawl.crawl.id]);
    let missing = 0;
    expect(await linksOf(engine, crawl, site.origin, { to: `${site.origin}/书` }, { onNote: () => missing++ })).toEqual(
      ['/|/%E4%B9%A6|page|null|null', moved],
    );
    expect(missing).toBe(1);
  });

  test("a large crawl's index is built once, follows recrawls, and costs other crawls nothing", async () => {
    const { database } = engine;
    const site = await serveSite({ '/': page('Home', '/a', '/b'), '/a': page('A', '/x'), '*': page('Other') });
    const crawl = await engine.crawl(site.seed);
    const recrawl = async () => {
      await startRecrawl(engine, await crawl.current());
      await crawl.finish();
    };
    // Ids have gaps, so this is what a crawl of 100,000 URLs looks like to the index.
    await database.query('UPDATE crawls SET last_url_id = 100000 WHERE id = $1', [crawl.crawl.id]);
    site.routes['/b'] = page('B', '/far');
    site.routes['/far'] = page('Far', '/x');
    await recrawl();

    const to = `${site.origin}/x`;
    const sources = async () => (await linksOf(engine, crawl, site.origin, { to })).map((line) => line.split('|')[0]);
    const buildsIndex = async () => (await queryLinks(engine, await crawl.current(), { to })).buildsIndex;
    const count = async (table: string) => (await database.query(`SELECT FROM ${table}`)).length;
    expect(await buildsIndex()).toBe(true);
    expect(await Promise.all([sources(), sources()])).toEqual([
      ['/a', '/far'],
      ['/a', '/far'],
    ]);
    expect(await buildsIndex()).toBe(false);
    expect(await count('link_buckets')).toBe(5);

    await recrawl();
    await engine.crawl(site.seed);
    expect(await count('stale_link_blocks')).toBe(0);

    site.routes['/a'] = page('A');
    site.routes['/b'] = page('B', '/far', '/x');
    await recrawl();
    expect(await sources()).toEqual(['/b', '/far']);

    await removeCrawl(engine, await crawl.current());
    expect(await Promise.all(['link_indexes', 'link_buckets', 'stale_link_blocks'].map(count))).toEqual([0, 0, 0]);
  });
});

test('are those that a plug-in chose, until a reparse without it', async () => {
  const source = `export default { name: 'p', links: (page, found) =>
    page.depth > 0 ? found : [...found.filter((link) => link.text !== 'Drop'), '/added'] }`;
  const plugin = await loadPlugin(scratchFile('p.js', source));
  const engine = await startEngine(await anyDatabase(), { parser: { plugins: [plugin] } });
  onTestFinished(() => engine.stop());
  const site = await serveSite({ '/': text('<a href="/a">Keep</a><a href="/b">Drop</a>'), '*': page('Other') });
  const crawl = await engine.crawl(site.seed, { plugin: plugin.id });
  expect(await linksOf(engine, crawl, site.origin)).toEqual(['/|/a|page||Keep', '/|/added|page||']);

  await startReparse(engine, await crawl.current(), { plugin: null });
  await expect.poll(() => isReparsed(engine, crawl.crawl)).toBe(true);
  expect(await linksOf(engine, crawl, site.origin)).toEqual(['/|/a|page||Keep', '/|/b|page||Drop']);
});

test('the command, the API and the library give the same links, whose text stays text', async () => {
  const databaseUrl = await anyDatabase();
  const cli = commandLine({ CRAWLFLEET_DATABASE_URL: databaseUrl ?? '' });
  const words = '=1+1\x1b[2J\u202e';
  const site = await serveSite({ '/': text(`<a href="/a">${words}</a>`), '*': page('Other') });
  await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0');
  const link = { from: site.seed, url: `${site.origin}/a`, kind: 'page', rel: '', text: words };

  expect(await cli.run('links', 'c', '--columns', 'kind,text')).toBe('KIND  TEXT\npage  =1+1\ufffd[2J\ufffd\n');
  const lines = await cli.run('links', 'c', '--to', link.url, '--json');
  expect(lines).toMatch(/^[ -~]+\n$/);
  expect(parseLines(lines)).toEqual([link]);
  expect(await cli.attempt('links', 'c', '--from', link.url)).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('no such links'),
  });
  expect(await cli.attempt('links', 'c', '--json', '--format', 'csv')).toMatchObject({ status: 2 });

  const client = await open({ databaseUrl, dataDir: `${cli.folder}/crawlfleet-data` });
  onTestFinished(() => client.close());
  const yielded = [];
  for await (const each of client.links('c', { from: site.seed })) yielded.push(each);
  expect(yielded).toEqual([link]);
  expect(await client.links('c', { signal: AbortSignal.abort() }).next()).toMatchObject({ done: true });

  const api = `${(await client.serve({ port: 0 })).url}/api/crawls/c/links`;
  expect(await (await fetch(api)).text()).toBe(lines);
  expect(await (await fetch(`${api}?format=csv&columns=kind,text`)).text()).toBe(`kind,text\r\npage,'${words}\r\n`);
  expect((await fetch(`${api}?to=ftp://a.test/`)).status).toBe(400);
});
