import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { cancelCrawl, crawlHistory, flowOf } from '@crawlfleet/client';
import { readCounters } from '@crawlfleet/queries';
import { describeEngine } from '../support/engine.ts';
import { quickCommandLine, sharedServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { inTurn, markup, page, reply, serveSite } from '../support/site.ts';

const open = async (url: string) => load(await (await fetch(url)).text());
const words = (text: string) => text.replace(/\s+/g, ' ').trim();

describeEngine('the flow', 'both', (engine) => {
  test('blames a closed port on its errors, and a delay on politeness', async () => {
    const [closed, slow] = [await serveSite({}), await serveSite({ '*': page('a', '/1', '/2') })];
    closed.close();
    // More URLs than a batch holds, so that some are still fresh.
    const seeds = Array.from({ length: 300 }, (_, index) => `${closed.origin}/${index}`);
    const crawls = [await engine.start(seeds, { retries: 9 }), await engine.start(slow.seed, { delay: 30_000 })];
    const bottleneck = async (index: number) => (await flowOf(engine, crawls[index].crawl)).bottleneck;
    await expect
      .poll(async () => {
        const { kind, sentence } = await bottleneck(0);
        expect(kind).not.toBe('politeness');
        return sentence;
      })
      .toMatch(new RegExp(`^Errors are the limit.*${closed.host}.*refused`));
    await expect.poll(() => bottleneck(1)).toMatchObject({ kind: 'politeness', stage: 'frontier' });
    expect((await readCounters(engine.database, crawls[0].crawl.id)).total.unanswered).toBeGreaterThan(0);
    for (const each of crawls) await cancelCrawl(engine, await each.current());
  });

  test('charts each attempt, and ends the backlog of a finished crawl at zero', async () => {
    const site = await serveSite({
      '/': page('home', '/gone', '/flaky', '/slow'),
      '/gone': reply(404),
      '/flaky': inTurn(reply(500), page('mended')),
      '/slow': (response) => setTimeout(() => response.end(markup('slow')), 120),
    });
    const { crawl } = await engine.crawl(site.seed);
    await engine.database.query('DELETE FROM samples WHERE crawl_id = $1', [crawl.id]);
    // The first is as an older scheduler took it.
    await engine.database.query(
      `INSERT INTO samples (crawl_id, at, settled, pending, backlog, totals)
       SELECT id, ended_at - seconds * interval '1 s', 0, 3, 1, totals::jsonb
       FROM crawls, (VALUES (4, NULL), (2, '{}')) AS sample (seconds, totals) WHERE id = $1`,
      [crawl.id],
    );
    const [, unmeasured, last] = await crawlHistory(engine, crawl);
    expect(unmeasured).toMatchObject({ pending: 3, responseMs: null, http5xx: null });
    expect(last).toMatchObject({ pending: 0, backlog: 0, rate: 2, http4xx: 0.5, http5xx: 0.5, unanswered: 0 });
    expect(last.responseMs).toBeGreaterThan(100 / site.requests.length);
  });
});

test.skipIf(!hasServers)('a missing parser is an alert, and its crawl is stalled until one runs', async () => {
  const site = await serveSite({ '*': page('home') });
  const { cli, finish } = await sharedServers();
  cli.start('scheduler');
  cli.start('fetcher');
  const [{ url }] = await Promise.all([cli.serve('serve'), cli.run('crawl', site.seed, '--name', 'c', '--detach')]);
  for (const path of ['/', '/crawls/c']) {
    await expect.poll(async () => words((await open(url + path))('#stage-parseQueue').text())).toContain('1 waiting');
    const $ = await open(url + path);
    expect(
      $('.flow h3')
        .toArray()
        .map((title) => $(title).text()),
    ).toEqual(['Frontier', 'Fetch queue', 'Fetchers', 'Parse queue', 'Parsers']);
    expect($('[role=alert]').text()).toContain('No parser is running');
    expect(words($('.marked').text())).toMatch(/^Parsers .*None running Bottleneck$/);
    expect([$('.badge.running').length, $('.badge.failed').text()]).toEqual([0, 'stalled']);
  }
  cli.start('parser');
  await finish('c');
  expect((await open(url))('.alarm, .marked').length).toBe(0);
});

test('a report has pages and keeps crawled text as text, and each choice of export downloads', async () => {
  const dead = Array.from({ length: 130 }, (_, index) => `<a href="/dead/${index}">&lt;i>${index}</a>`);
  const site = await serveSite({ '/': (response) => response.end(markup('home') + dead.join('')) });
  const cli = await quickCommandLine();
  await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0');
  const { url } = await cli.serve('serve');
  const crawl = await open(`${url}/crawls/c`);
  const first = await open(url + crawl('a:contains(Broken links)').attr('href'));
  const second = await open(url + first('a:contains(Next)').attr('href'));
  expect(words(first('main').text())).toContain('1 to 100 of 130 broken links');
  expect(words(second('main').text())).toMatch(/As of .* UTC\..*101 to 130 of 130 broken links/);
  const texts = [first, second].flatMap(($) =>
    $('td:nth-child(3)')
      .toArray()
      .map((cell) => words($(cell).text())),
  );
  expect(texts.sort()).toEqual(dead.map((_, index) => `<i>${index}`).sort());
  expect(second('a:contains(Next)').length).toBe(0);

  const exported = (query: string) => fetch(`${url}/api/crawls/c/export?${query}`);
  const formats = crawl('[name=format] option')
    .toArray()
    .map(({ attribs }) => attribs.value);
  expect(formats).toEqual(['csv', 'jsonl', 'warc', 'wacz', 'files', 'screenshots', 'markdown', 'chunks']);
  for (const format of formats) {
    const response = await exported(`format=${format}`);
    expect([response.status, (await response.arrayBuffer()).byteLength > 0]).toEqual([200, true]);
  }
  const ticked = crawl('[name=with]')
    .toArray()
    .map(({ attribs }) => `with=${attribs.value}`);
  expect(await (await exported(`format=csv&${ticked.join('&')}`)).text()).toContain(',links,text,markdown,metadata,');
});
