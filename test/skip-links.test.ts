import { addSeeds, changeSettings, parseSeeds } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { page, redirect, serveSite, text } from './support/site.ts';

const LINKS = `<a href=/logout>Leave</a><a href=/bye>Sign out</a><a href=/hop>Go</a>
  <a href=/?do=edit rel=nofollow>Edit</a><a href=/partner rel=nofollow>Partner</a>`;

describeEngine('--skip-links', 'both', (engine) => {
  const serve = () => serveSite({ '/': text(LINKS), '/hop': redirect('/sign_out'), '*': page('in') });

  test('leaves actions out by rules that why names and set lifts', async () => {
    const site = await serve();
    const crawl = await engine.crawl(site.seed, { skipLinks: 'nofollow' });
    expect(site.paths()).toEqual(['/', '/hop']);
    expect((await crawl.status()).leftOut).toEqual({ sign_out_link: 3, action_link: 1, nofollow_link: 1 });
    expect(await crawl.why(`${site.origin}/bye`)).toMatchObject({
      code: 'sign_out_link',
      sentence: expect.stringContaining('--skip-links nofollow leaves it out'),
    });
    await changeSettings(engine, crawl.crawl, { skipLinks: 'actions' });
    await addSeeds(engine, crawl.crawl, parseSeeds('local', [`${site.origin}/bye`]));
    await crawl.finish();
    expect(site.paths().slice(2).sort()).toEqual(['/bye', '/partner']);
    await changeSettings(engine, crawl.crawl, { skipLinks: 'none' });
    await crawl.finish();
    expect(site.paths().slice(4).sort()).toEqual(['/?do=edit', '/logout', '/sign_out']);
  });

  test('applies to URLs that were queued or left out under other settings', async () => {
    const site = await serve();
    const crawl = await engine.crawl(site.seed, { skipLinks: 'none', maxPages: 1, exclude: ['bye'] });
    await changeSettings(engine, crawl.crawl, { skipLinks: 'actions', maxPages: null, exclude: [] });
    await crawl.finish();
    expect(site.paths().sort()).toEqual(['/', '/hop', '/partner']);
  });

  test('a later ordinary link admits an action, but not a URL that signs out', async () => {
    const site = await serve();
    site.routes['/partner'] = page('partner', '/?do=edit', '/bye');
    await engine.crawl(site.seed);
    expect(site.paths().sort()).toEqual(['/', '/?do=edit', '/hop', '/partner']);
  });

  test('a shorter path to a page does not admit its actions', async () => {
    const site = await serve();
    site.routes['/start'] = page('start', '/');
    const crawl = await engine.crawl(`${site.origin}/start`);
    await addSeeds(engine, crawl.crawl, parseSeeds('local', [site.seed]));
    await crawl.finish();
    expect(site.paths().sort()).toEqual(['/', '/hop', '/partner', '/start']);
  });
});
