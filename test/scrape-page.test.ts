import type { Context } from '@crawlfleet/client';
import { createScraper, hostsOfFleet } from '@crawlfleet/fetcher';
import { expect, onTestFinished, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { serveSite, text } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

describeEngine("the dashboard's box to scrape a URL", 'any', (engine) => {
  async function scrapeBox(access: Context['access']) {
    const scraper = createScraper({ hosts: await hostsOfFleet(engine) });
    onTestFinished(() => scraper.close());
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /secret', 'text/plain'),
      '/': text('<title>Rope</title><nav><a href="/a">Menu</a></nav><main><p>Hemp &lt;b&gt; rope is strong.</main>'),
    });
    return { site, visitor: new Visitor(await servePages({ ...engine, scraper, access } as Context)) };
  }

  test('scrapes a URL, and says why one gave no page', async () => {
    const { site, visitor } = await scrapeBox('private');
    expect((await visitor.open('/')).$('header a[href="/scrape"]')).toHaveLength(1);
    const main = await visitor.open('/scrape', { url: site.seed });
    expect(main.text('pre')).toMatch(/^Hemp .*b.* rope is strong\.$/);
    expect(main.text('dt:contains(Title) + dd')).toBe('Rope');
    expect((await visitor.open('/scrape', { url: site.seed, whole: 'true' })).text('pre')).toContain('Menu');
    const blocked = await visitor.open('/scrape', { url: `${site.seed}secret` });
    expect([blocked.status, blocked.$('[name=url]').val()]).toEqual([403, `${site.seed}secret`]);
    expect(blocked.text('[role=alert]')).toContain('robots.txt');
    expect((await visitor.open('/scrape', { url: `${site.seed}gone` })).text('[role=alert]')).toContain('404');
    expect((await visitor.open('/scrape', { url: 'ftp://a' })).status).toBe(400);
    const withPassword = await visitor.open('/scrape', { url: site.seed.replace('//', '//ann:hunter2@') });
    expect(withPassword.bytes.toString()).not.toContain('hunter2');
  });

  test('sends nothing for a private address, a link or a form of another site', async () => {
    const guarded = await scrapeBox('public');
    const refused = await guarded.visitor.open('/scrape', { url: guarded.site.seed });
    expect([refused.status, refused.text('[role=alert]')]).toEqual([400, expect.stringContaining('is private')]);
    const { site, visitor } = await scrapeBox('private');
    expect((await visitor.open(`/scrape?url=${site.seed}`)).status).toBe(400);
    expect((await visitor.open('/scrape', { url: site.seed }, { origin: site.seed })).status).toBe(403);
    expect([...guarded.site.requests, ...site.requests]).toEqual([]);
  });
});
