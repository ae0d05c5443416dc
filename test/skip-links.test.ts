import { addSeeds, changeSettings, operations, parseSeeds, startRecrawl } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { inTurn, page, redirect, reply, serveSite, text } from './support/site.ts';

const LINKS = `<a href=/logout>Leave</a><a href=/bye>Sign out</a><a href=/hop>Go</a>
  <a href=/?do=edit rel=nofollow>Edit</a><a href=/partner rel=nofollow>Partner</a>`;

const SIGNED_IN = { cookie: ['session=1'] };

describeEngine('--skip-links', 'both', (engine) => {
  // A redirect to another path would have a signed-in crawl probe its session, with one more request.
  const serve = () => serveSite({ '/': text(LINKS), '/hop': redirect('/hop?do=logout'), '*': page('in') });

  test('leaves actions out by rules that why names and set lifts', async () => {
    const site = await serve();
    const crawl = await engine.crawl(site.seed, { ...SIGNED_IN, skipLinks: 'nofollow' });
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
    expect(site.paths().slice(4).sort()).toEqual(['/?do=edit', '/hop?do=logout', '/logout']);
  });

  test('fetches pages about signing out while there is no session, and never once there is one', async () => {
    const site = await serve();
    site.routes['/partner'] = page('partner', '/logout?token=9f86d081884c7d65');
    const crawl = await engine.crawl(site.seed, { header: ['Accept-Language: de'] });
    expect(site.paths().sort()).toEqual(['/', '/bye', '/hop', '/hop?do=logout', '/logout', '/partner']);
    await changeSettings(engine, crawl.crawl, SIGNED_IN);
    await startRecrawl(engine, await crawl.current());
    await crawl.finish();
    expect(site.paths().slice(6).sort()).toEqual(['/', '/hop', '/partner']);
  });

  test.each(['a cookie that the site sets', "a seed's password"])('does not sign out of %s', async (session) => {
    const site = await serve();
    const isCookie = session.includes('cookie');
    if (isCookie) site.routes['/'] = text(LINKS, 'text/html', { 'set-cookie': 'id=1; Path=/account' });
    const crawl = await engine.crawl(isCookie ? site.seed : site.seed.replace('//', '//ann:secret@'));
    expect(site.paths().sort()).toEqual(['/', '/hop', '/partner']);
    expect(await crawl.why(`${site.origin}/bye`)).toMatchObject({ code: 'sign_out_link' });
    await addSeeds(engine, crawl.crawl, parseSeeds('local', [`${site.origin}/bye`]));
    await crawl.finish();
    expect(site.paths().slice(3)).toEqual(['/bye']);
    await changeSettings(engine, crawl.crawl, { skipLinks: 'none' });
    await crawl.finish();
    expect(site.paths().slice(4).sort()).toEqual(['/?do=edit', '/hop?do=logout', '/logout']);
  });

  test('applies to URLs that were queued or left out under other settings', async () => {
    const site = await serve();
    const crawl = await engine.crawl(site.seed, { ...SIGNED_IN, skipLinks: 'none', maxPages: 1, exclude: ['bye'] });
    await changeSettings(engine, crawl.crawl, { skipLinks: 'actions', maxPages: null, exclude: [] });
    await crawl.finish();
    expect(site.paths().sort()).toEqual(['/', '/hop', '/partner']);
  });

  test('a later ordinary link admits an action, but not a URL that signs out', async () => {
    const site = await serve();
    site.routes['/partner'] = page('partner', '/?do=edit', '/bye');
    await engine.crawl(site.seed, SIGNED_IN);
    expect(site.paths().sort()).toEqual(['/', '/?do=edit', '/hop', '/partner']);
  });

  test('a shorter path to a page does not admit its actions', async () => {
    const site = await serve();
    site.routes['/start'] = page('start', '/');
    const crawl = await engine.crawl(`${site.origin}/start`, SIGNED_IN);
    await addSeeds(engine, crawl.crawl, parseSeeds('local', [site.seed]));
    await crawl.finish();
    expect(site.paths().sort()).toEqual(['/', '/hop', '/partner', '/start']);
  });
});

describeEngine('rules that change after a URL has its row', 'both', (engine) => {
  test('a recrawl asks for nothing that they leave out, and keeps the rows', async () => {
    const site = await serveSite({
      '/': page('Home', '/logout', '/cart', '/lost', '/a'),
      '/lost': reply(404),
      '*': page('in'),
    });
    const crawl = await engine.crawl(site.seed, { skipLinks: 'none', cookie: ['session=1'] });
    site.requests.length = 0;
    await startRecrawl(engine, crawl.crawl, { skipLinks: 'actions', exclude: ['cart', 'lost'] });
    await crawl.finish();
    expect(site.paths().sort()).toEqual(['/', '/a']);
    expect(await crawl.outcomes(site.origin)).toEqual({ '/': 'Home', '/logout': 'in', '/cart': 'in', '/a': 'in' });
    expect(await crawl.status()).toMatchObject({ notRevisited: 3, leftOut: { excluded: 1 } });
    await startRecrawl(engine, crawl.crawl, { skipLinks: 'none', exclude: [] });
    expect(await (await crawl.finish()).status()).toMatchObject({
      notRevisited: 0,
      changes: { unchanged: 4 },
      errors: { http_404: 1 },
    });
  });

  test('they hold for a recrawl that is under way', async () => {
    const site = await serveSite({ '/': page('Home', '/cart', '/a'), '*': page('in') });
    const crawl = await engine.crawl(site.seed);
    site.requests.length = 0;
    await startRecrawl(engine, crawl.crawl, { maxStorage: 1 });
    await crawl.finish();
    await changeSettings(engine, crawl.crawl, { exclude: ['cart'] });
    await changeSettings(engine, crawl.crawl, { maxStorage: null });
    await operations.resume(engine, await crawl.current());
    expect(await (await crawl.finish()).status()).toMatchObject({ state: 'finished', notRevisited: 1 });
    expect(site.paths().sort()).toEqual(['/', '/a']);
  });

  test.each([null, 100])('a retry waits until they are lifted, with --max-pages %s', async (maxPages) => {
    const site = await serveSite({ '/': page('Home', '/cart'), '/cart': inTurn(reply(404), page('Cart')) });
    const crawl = await engine.crawl(site.seed, { maxPages });
    await changeSettings(engine, crawl.crawl, { exclude: ['cart'] });
    expect(await operations.retry(engine, await crawl.current(), {})).toMatchObject({
      retried: 0,
      warnings: [expect.stringContaining('1 failed URL will not be fetched')],
    });
    await crawl.finish();
    expect(site.paths()).toEqual(['/', '/cart']);
    await changeSettings(engine, crawl.crawl, { exclude: [] });
    expect(await (await crawl.finish()).outcomes(site.origin)).toEqual({ '/': 'Home', '/cart': 'Cart' });
  });
});
