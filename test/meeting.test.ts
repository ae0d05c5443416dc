// Commands that meet each other, or what an earlier one left.
import { expect, test } from 'vitest';
import {
  addSeeds,
  cancelCrawl,
  changeSettings,
  crawlToDelete,
  getCrawl,
  operations,
  removeCrawl,
} from '@crawlfleet/client';
import { deleteCrawl, dropOldSegments } from '@crawlfleet/frontier';
import { listPages, numberPages, readPositions, startPositions, streamRowsByPosition } from '@crawlfleet/queries';
import { describeEngine } from './support/engine.ts';
import { markup, page, reply, serveSite, text, type Route } from './support/site.ts';

const paths = (count: number) => Array.from({ length: count }, (_, index) => `/${index}`);
const conditional =
  (title: string): Route =>
  (response, request, visit) =>
    (request.headers['if-none-match'] ? reply(304) : text(markup(title), 'text/html', { etag: '"1"' }))(
      response,
      request,
      visit,
    );

/** A route that answers only once it is let go. */
function held(route: Route) {
  let letGo!: () => void;
  const free = new Promise<void>((resolve) => (letGo = resolve));
  return { letGo, route: ((...args) => free.then(() => route(...args))) as Route };
}

describeEngine('commands that meet', 'any', (engine) => {
  const seeds = (...urls: string[]) => ({ name: 'seeds', urls });

  test('a reparse during a recrawl leaves no row with the old field', async () => {
    const site = await serveSite({ '/': page('home', ...paths(150)), '*': page('leaf') });
    const { crawl, finish, rows, status } = await engine.crawl(site.seed, { extract: ['old=title'] });
    await operations.recrawl(engine, crawl, {});
    await expect.poll(() => site.paths().length, { interval: 1 }).toBeGreaterThan(170);
    await operations.reparse(engine, crawl, { extract: ['t=title'] });
    await operations.reparse(engine, crawl, {});
    await finish();
    await expect
      .poll(async () => [...new Set((await rows()).flatMap(({ fields }) => Object.keys(fields!)))])
      .toEqual(['t']);
    expect((await status()).reparse.pages).toBeLessThanOrEqual(151);
  });

  test('a reparse counts each page once, whatever earlier ones left in the backlog', async () => {
    const site = await serveSite({ '/': page('home', ...paths(60)), '*': page('leaf') });
    const { crawl, status } = await engine.crawl(site.seed);
    const waiting = async () =>
      (await engine.database.query('SELECT FROM backlog UNION ALL SELECT FROM bulk_tasks')).length;
    await operations.reparse(engine, crawl, {});
    await expect
      .poll(async () => (await engine.database.query('SELECT FROM bulk_tasks')).length, { interval: 1 })
      .toBe(0);
    await operations.reparse(engine, crawl, {});
    await expect.poll(waiting).toBe(0);
    expect((await status()).reparse.pages).toBe(61);
  });

  test('what a cancelled recrawl found is still news after the next', async () => {
    const site = await serveSite({
      '/': page('home', '/edited', '/slow'),
      '/edited': page('one'),
      '/slow': page('slow'),
    });
    const { crawl, finish, rows, status } = await engine.crawl([site.seed, `${site.origin}/edited`]);
    const other = await serveSite({ '/': page('other') });
    await addSeeds(engine, crawl, seeds(other.seed));
    await finish();
    const slow = held(page('other'));
    [site.routes['/edited'], other.routes['/']] = [page('two'), slow.route];
    await operations.recrawl(engine, crawl, {});
    await expect.poll(async () => (await status()).changes.changed).toBe(1);
    await cancelCrawl(engine, crawl);
    slow.letGo();

    const changed = async () => {
      await operations.recrawl(engine, crawl, {});
      await finish();
      return (await rows()).filter(({ change }) => change !== 'unchanged').map(({ title, change }) => [title, change]);
    };
    expect(await changed()).toEqual([['two', 'changed']]);
    expect(await changed()).toEqual([]);
  });

  test.each([[[]], [['/old']]])('a page stays gone through a retry, with --exclude %j', async (exclude) => {
    const site = await serveSite({ '/': page('home', '/old'), '/old': page('old') });
    const run = await engine.crawl(site.seed);
    delete site.routes['/old'];
    await operations.recrawl(engine, run.crawl, {});
    await run.finish();
    await changeSettings(engine, run.crawl, { exclude });
    await operations.retry(engine, run.crawl);
    await run.finish();
    expect((await run.rows()).map(({ change }) => change)).toEqual(['unchanged', 'gone']);
  });

  test('a recrawl asks conditionally only while a 304 would leave the row whole', async () => {
    const site = await serveSite({ '/': conditional('home') });
    const { crawl, finish, rows } = await engine.crawl(site.seed);
    const isConditional = async (settings = {}) => {
      await operations.recrawl(engine, crawl, settings);
      await finish();
      return 'if-none-match' in site.requests.at(-1)!.headers;
    };
    expect(await isConditional()).toBe(true);
    await changeSettings(engine, crawl, { keepBytes: 0 });
    await dropOldSegments(engine.database, crawl.id);
    expect(await isConditional({ keepBytes: null })).toBe(false);
    expect(await isConditional()).toBe(true);
    expect(await isConditional({ extract: ['t=title'] })).toBe(false);
    expect(await rows()).toMatchObject([{ change: 'unchanged', fields: { t: ['home'] } }]);
  });

  test("a recrawl obeys today's robots.txt", async () => {
    const site = await serveSite({ '/': page('home', '/a'), '/a': page('a') });
    const { crawl, finish } = await engine.crawl(site.seed);
    site.routes['/robots.txt'] = text('User-agent: *\nDisallow: /a', 'text/plain');
    await operations.recrawl(engine, crawl, {});
    await finish();
    expect(site.paths()).toEqual(['/', '/a', '/']);
  });

  test('a recrawl that reached nothing shows in the status, the rows and the failures of the host', async () => {
    const site = await serveSite({ '/': page('home', '/a'), '/a': page('a') });
    const { crawl, finish, rows, status } = await engine.crawl(site.seed);
    const good = { ...site.routes };
    Object.assign(site.routes, { '/': reply(400), '/a': reply(400) });
    await operations.recrawl(engine, crawl, {});
    await finish();
    expect(await status()).toMatchObject({
      errors: { http_400: 2 },
      warnings: [expect.stringContaining('reached no page')],
    });
    expect(await rows()).toMatchObject(
      ['home', 'a'].map((title) => ({ title, state: 'done', error: expect.stringMatching(/^http_400/) })),
    );
    expect(
      (await listPages(engine.database, crawl.id, { host: site.host, only: 'error' }, { after: 0, limit: 9 })).results,
    ).toHaveLength(2);

    Object.assign(site.routes, good);
    await operations.recrawl(engine, crawl, {});
    await finish();
    expect([(await status()).warnings, (await rows()).map(({ error }) => error)]).toEqual([[], [null, null]]);
  });

  const HOURS = 500 * 60_000;
  test.each(['corrected', 'corrected during a request', 'left to a new crawl'])(
    'a delay of hours is %s at once',
    async (way) => {
      const robots = held(reply(404));
      const site = await serveSite({ '/robots.txt': robots.route, '/': page('home') });
      const slow = await engine.start(site.seed, { delay: HOURS });
      await expect.poll(() => site.requests.length).toBe(1);
      if (way === 'corrected during a request') await changeSettings(engine, slow.crawl, { delay: 0 });
      robots.letGo();
      await expect.poll(() => engine.database.query('SELECT FROM hosts WHERE host = $1', [site.host])).toHaveLength(1);
      if (way === 'corrected') await changeSettings(engine, slow.crawl, { delay: 0 });
      const quick = way === 'left to a new crawl' ? await engine.start(site.seed) : slow;
      expect(await (await quick.finish()).outcomes(site.origin)).toEqual({ '/': 'home' });
      await removeCrawl(engine, slow.crawl);
    },
  );

  test("a shorter delay does not cut the site's own Crawl-delay", async () => {
    const site = await serveSite({ '/robots.txt': text('User-agent: *\nCrawl-delay: 600', 'text/plain') });
    const { crawl } = await engine.start(site.seed, { delay: HOURS });
    const wait = 'SELECT round(extract(epoch FROM ready_at - now()) / 600) AS tens FROM hosts WHERE host = $1';
    await expect.poll(() => engine.database.query(wait, [site.host])).toEqual([{ tens: 50 }]);
    await changeSettings(engine, crawl, { delay: 0 });
    expect(await engine.database.query(wait, [site.host])).toEqual([{ tens: 1 }]);
    await removeCrawl(engine, crawl);
  });

  test.each(['maxPages', 'maxPagesPerHost', 'maxPagesPerDomain'])(
    'add at a spent %s leaves the crawl finished',
    async (limit) => {
      const site = await serveSite({ '*': page('any') });
      const { current } = await engine.crawl(site.seed, { [limit]: 1 });
      await addSeeds(
        { ...engine, queues: { ...engine.queues, wake() {} } },
        await current(),
        seeds(`${site.origin}/more`),
      );
      expect(await current()).toMatchObject({ state: 'finished', reason: limit });
    },
  );

  test('a delete that was cut off says so, and is finished by the next', async () => {
    const { crawl } = await engine.crawl((await serveSite({ '/': page('home') })).seed);
    await expect(deleteCrawl(engine.database, crawl, () => Promise.reject(new Error('killed')))).rejects.toThrow(
      'killed',
    );
    await expect(getCrawl(engine, crawl.name)).rejects.toThrow(/only partly deleted/);
    await removeCrawl(engine, await crawlToDelete(engine, crawl.name));
    await expect(getCrawl(engine, crawl.name)).rejects.toThrow(/no crawl named/);
    expect(await engine.database.query('SELECT FROM segments WHERE crawl_id = $1', [crawl.id])).toEqual([]);
  });

  test('a follower gets a row again when its depth drops', async () => {
    const site = await serveSite({ '/': page('home', '/a'), '/a': page('a', '/b'), '/b': page('b') });
    const { crawl } = await engine.crawl(site.seed);
    const { database } = engine;
    await startPositions(database, crawl.id);
    await numberPages(database, crawl.id);
    await addSeeds(engine, crawl, seeds(`${site.origin}/a`));
    await numberPages(database, crawl.id);
    const { last } = (await readPositions(database, crawl.id))!;
    const again = [];
    for await (const rows of streamRowsByPosition(database, crawl.id, { after: 3, last }, {}, { links: false }))
      again.push(...rows.map(({ row }) => [row.title, row.depth]));
    expect(again).toEqual([
      ['a', 0],
      ['b', 1],
    ]);
  });
});
