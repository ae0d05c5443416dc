import { load } from 'cheerio';
import { expect, onTestFinished, test } from 'vitest';
import { addSeeds, pauseCrawl } from '@crawlfleet/client';
import { createCrawl } from '@crawlfleet/frontier';
import { createMetrics } from '@crawlfleet/runtime';
import { startWebServer } from '@crawlfleet/web';
import { describeEngine } from './support/engine.ts';
import { page, serveSite, text } from './support/site.ts';

describeEngine("the dashboard's lists", 'any', (engine) => {
  async function dashboard() {
    const server = await startWebServer(
      { ...engine, metrics: await createMetrics(), host: '127.0.0.1', token: undefined },
      0,
    );
    onTestFinished(() => server.close());
    const open = async (path: string) => load(await (await fetch(server.url + path)).text());
    /** Posts the first form within `selector`, and gives the page that it leads to. */
    async function press(path: string, selector: string) {
      const form = (await open(path))(`${selector} form`).first();
      const body = new URLSearchParams(form.serialize());
      const { headers } = await fetch(server.url + form.attr('action')!, { method: 'POST', body, redirect: 'manual' });
      return open(headers.get('location')!);
    }
    return { open, press };
  }

  test('keeps Unban in view among 60 hosts, lifts a trap without the ban, and calls no paused host waiting', async () => {
    const { open, press } = await dashboard();
    const site = await serveSite({});
    const crawl = (await createCrawl(engine.database, 'many', { allowPrivate: true }))!;
    await pauseCrawl(engine, crawl);
    const urls = Array.from({ length: 60 }, (_, index) => `http://h${index + 10}.localhost:${site.port}/`);
    await addSeeds(engine, crawl, { name: 'many', urls });
    await expect.poll(async () => (await open('/crawls/many/hosts'))('tbody tr').length).toBe(50);
    const first = await open('/crawls/many/hosts');
    expect(first('tbody .badge').text()).toBe('paused'.repeat(50));
    expect((await open(first('[rel=next]').attr('href')!))('tbody tr')).toHaveLength(10);

    await press('/crawls/many', '[aria-label=Hosts]');
    await engine.database.query(
      `INSERT INTO traps (host, crawl_id, pattern_key, pattern, pages) VALUES ('h10.localhost', $1, gen_random_uuid(), 'h10/*', 9)`,
      [crawl.id],
    );
    await engine.database.query(`UPDATE queues SET size = 0 WHERE host = 'h10.localhost'`);
    const lifted = await press('/crawls/many', '[aria-label=Traps]');
    expect(lifted('[aria-label=Traps]')).toHaveLength(0);
    expect(lifted('[aria-label=Hosts]').text()).not.toContain('h10.localhost');
    expect(lifted('[aria-label=Bans]').text()).toMatch(/h10\.localhost[^]*Unban/);
    expect((await press('/bans', '[aria-label=Bans]')).text()).toContain('No host is banned.');
  });

  test('counts and lists blocked URLs, shows robots.txt as text, and keeps a refused filter', async () => {
    const { open } = await dashboard();
    const robots = '# <b>hello</b>\nUser-agent: *\nDisallow: /secret';
    const site = await serveSite({ '/robots.txt': text(robots, 'text/plain'), '/': page('home', '/secret') });
    const { name } = (await engine.crawl(site.seed)).crawl;
    expect((await open(`/crawls/${name}`))('dt:contains(Blocked) + dd').text()).toBe('1');
    expect((await open('/'))(`#crawl-${name} [data-label=Blocked]`).text()).toBe('1');
    for (const list of ['pages?state=blocked&host=', 'pages?code=robots_disallowed'])
      expect((await open(`/crawls/${name}/${list}`))('tbody a').text()).toBe(`${site.origin}/secret`);
    expect((await open(`/crawls/${name}/hosts/${site.host}`))('pre').text()).toBe(robots);
    const refused = await open(`/crawls/${name}/pages?host=a+b`);
    expect([refused('[name=host]').val(), refused('[role=alert]').text()]).toEqual([
      'a b',
      expect.stringContaining('not a host'),
    ]);
  });
});
