import { expect, test } from 'vitest';
import { hostAccessOf, insertBan } from '@crawlfleet/frontier';
import { describeEngine } from './support/engine.ts';
import { newHost, serveSite, text } from './support/site.ts';

describeEngine('a host that a rendered page loads from', 'any', (engine) => {
  test('has what its own crawl knows of it, and nothing in another', async () => {
    const domain = newHost();
    const cookies = { 'set-cookie': ['own=1', `shared=1; Domain=${domain}`] };
    const routes = { '/robots.txt': text('User-agent: *'), '/': text('Home', 'text/html', cookies) };
    const site = await serveSite(routes, { host: `api.${domain}` });
    const { crawl } = await engine.crawl(site.seed);
    await insertBan(engine.database, site.host, crawl.id);
    expect(await hostAccessOf(engine.database, crawl.id, site.host)).toMatchObject({
      banned: true,
      trusted: true,
      seedOrigins: [site.origin],
      cookies: expect.stringContaining('own=1'),
      domainCookies: { [domain]: { 'shared;/': expect.stringContaining('shared=1') } },
      origins: { [site.origin]: { robots: 'User-agent: *' } },
    });
    expect(await hostAccessOf(engine.database, crawl.id + 1, site.host)).toEqual({
      banned: false,
      closedUntil: null,
      trusted: false,
      seedOrigins: [],
      cookies: null,
      domainCookies: {},
      origins: {},
    });
  });
});
