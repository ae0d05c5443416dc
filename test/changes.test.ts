// What a recrawl calls changed.
import fs from 'node:fs';
import { isReparsed, openReport, operations, startRecrawl } from '@crawlfleet/client';
import { loadPlugin } from '@crawlfleet/parser';
import { expect, onTestFinished, test } from 'vitest';
import { anyDatabase } from './support/databases.ts';
import { describeEngine, startEngine, type Engine } from './support/engine.ts';
import { scratchFile } from './support/scratch.ts';
import { inTurn, page, redirect, serveSite, text, type Route } from './support/site.ts';

const product = (price: number, token: number) =>
  text(`<main data-price=${price} data-token=${token}><p>One.</p><p>Two.</p></main>`);

/** Three pages with one text. In each round one keeps its bytes, one gets a new token, and one a new price. */
async function crawlShop(engine: Engine, settings: object) {
  let round = 0;
  const site = await serveSite({
    '/same': product(1, 0),
    '/token': (...call) => product(1, round)(...call),
    '/price': (...call) => product(round, 0)(...call),
  });
  const seeds = Object.keys(site.routes).map((path) => site.origin + path);
  const crawl = await engine.crawl(seeds, settings);
  async function changedAfter(next = {}) {
    round += 1;
    await startRecrawl(engine, crawl.crawl, next);
    const rows = await (await crawl.finish()).rows();
    return rows
      .filter(({ change }) => change !== 'unchanged')
      .map(({ url, change }) => `${new URL(url).pathname} ${change}`);
  }
  return { ...crawl, changedAfter };
}

describeEngine('changes of fields', 'both', (engine) => {
  const extract = ['price=main@data-price', 'text=main'];

  test('a changed field counts, and a changed selector does not', async () => {
    const { changedAfter } = await crawlShop(engine, { extract });
    expect(await changedAfter()).toEqual(['/price changed']);
    expect(await changedAfter({ extract: ['cost=main@data-price', 'text=p'] })).toEqual(['/price changed']);
    expect(await changedAfter({ extract: [] })).toEqual([]);
  });

  test('with --content or --drop only the content counts, also in the round that first has them', async () => {
    let round = 0;
    const article = (body: string, aside: string) => text(`<main><p class=body>${body}</p><p class=clock>${aside}</p>`);
    const site = await serveSite({
      '/clock': (...call) => article('Tides', `Hour ${round}`)(...call),
      '/edited': (...call) => article(`Draft ${round}`, 'Noon')(...call),
    });
    const crawl = await engine.crawl(Object.keys(site.routes).map((path) => site.origin + path));
    for (const settings of [{ content: '.body' }, {}, { content: null, drop: ['.clock'] }]) {
      round += 1;
      await startRecrawl(engine, crawl.crawl, settings);
      expect((await (await crawl.finish()).rows()).map(({ change }) => change)).toEqual(['unchanged', 'changed']);
    }
  });

  test('a reparse counts the pages whose fields changed', async () => {
    const { crawl, status } = await crawlShop(engine, {});
    await operations.reparse(engine, crawl, { extract });
    await expect.poll(() => isReparsed(engine, crawl)).toBe(true);
    expect((await status()).reparse).toMatchObject({ pages: 3, titles: 0, records: 3 });
  });

  test('an upgrade changes nothing, and hides no change', async () => {
    const { crawl, changedAfter } = await crawlShop(engine, { extract });
    await engine.database.query(
      `UPDATE pages SET read_with = NULL, text_hash = 'other',
         fields = json_build_object('price', fields -> 'price', 'text', ARRAY['One.Two.'])
       WHERE crawl_id = $1`,
      [crawl.id],
    );
    expect(await changedAfter()).toEqual(['/price changed']);
  });

  test('without the earlier bytes, fields are compared only if they were read alike', async () => {
    const { crawl, changedAfter } = await crawlShop(engine, { extract });
    const loseBytes = () =>
      engine.database.query(`UPDATE segments SET key = key || '-lost' WHERE crawl_id = $1`, [crawl.id]);
    await loseBytes();
    expect(await changedAfter()).toEqual(['/price changed']);
    await loseBytes();
    expect(await changedAfter({ extract: ['text=p'] })).toEqual([]);
  });
});

describeEngine('what a reader would notice', 'both', (engine) => {
  /** Each route is made from the number of the round. */
  async function watch(routes: Record<string, (round: number) => Route>, others: Record<string, Route> = {}) {
    let round = 0;
    const paths = Object.keys(routes);
    const served = paths.map((path) => [path, (...call) => routes[path](round)(...call)]);
    const site = await serveSite({ '/': page('Home', ...paths), ...Object.fromEntries(served), ...others });
    const crawl = await engine.crawl(site.seed);
    async function recrawl() {
      round += 1;
      await startRecrawl(engine, crawl.crawl);
      const rows = await (await crawl.finish()).rows();
      return paths.map((path) => rows.find(({ url }) => url === site.origin + path).change);
    }
    return { ...crawl, recrawl, origin: site.origin };
  }
  const notice = (file: number, second: number) =>
    text(
      `<main><p>Read <a href="mailto:desk${file}@site.localhost">this</a>.</p></main><footer>10:02:1${second}</footer>`,
    );
  const NOTICES = { '/link': (round) => notice(round, 0), '/clock': (round) => notice(0, round) };

  test('a link counts and a clock does not, after an upgrade and once the earlier bytes are lost', async () => {
    const { crawl, recrawl } = await watch(NOTICES);
    const { database } = engine;
    expect(
      await database.query('SELECT FROM pages WHERE crawl_id = $1 AND appearance IS NOT NULL', [crawl.id]),
    ).toEqual([]);
    await database.query(`UPDATE pages SET read_with = 'older' WHERE crawl_id = $1`, [crawl.id]);
    expect(await recrawl()).toEqual(['changed', 'unchanged']);
    await database.query(`UPDATE segments SET key = key || '-lost' WHERE crawl_id = $1`, [crawl.id]);
    expect(await recrawl()).toEqual(['changed', 'unchanged']);
  });

  test('a soft 404 is gone once, and broken until the page returns', async () => {
    const until = (missing: (round: number) => Route) => (round) => (round % 3 === 0 ? page('Fares') : missing(round));
    const { crawl, recrawl, origin } = await watch(
      {
        '/home-bound': until(() => redirect('/')),
        '/sorry': until((round) => text(`<title>Fares</title><h1>Page not found</h1><footer>10:02:1${round}</footer>`)),
        '/moved': until(() => redirect('/new')),
        '/index.html': until(() => redirect('/')),
        '/cv.html': until(() => redirect('/cv')),
        '/404.html': (round) => text(`<title>Not found</title><p>Version ${round}`),
      },
      { '/new': page('Fares'), '/cv': page('Fares') },
    );
    expect(await recrawl()).toEqual(['gone', 'gone', 'changed', 'changed', 'changed', 'changed']);
    expect(await recrawl()).toEqual([null, null, null, null, null, 'changed']);
    const broken = [];
    for await (const rows of (await openReport({ ...engine, crawl }, 'broken')).rows) broken.push(...rows);
    expect(broken.map(({ url, error }) => `${url} ${error.split(':')[0]}`)).toEqual([
      `${origin}/home-bound soft_404`,
      `${origin}/sorry soft_404`,
    ]);
    expect(await recrawl()).toEqual(['new', 'new', 'new', 'new', 'new', 'changed']);
  });

  test('a page that returns after a cookie detour is compared with what it was', async () => {
    let wanted = 0;
    const behind = (route: (round: number) => Route) => (round) => (response, request, visit) => {
      wanted = round;
      const isLetIn = round === 0 || request.headers.cookie === `round=${round}`;
      return (isLetIn ? route(round) : redirect(`/gate?back=${request.url}`))(response, request, visit);
    };
    const gate = (response, request, visit) =>
      redirect(request.url.split('=')[1], { 'set-cookie': `round=${wanted}; Path=/` })(response, request, visit);
    const { crawl, recrawl } = await watch(
      { '/link': behind(NOTICES['/link']), '/clock': behind(NOTICES['/clock']), '/same': behind(() => page('Same')) },
      { '*': gate },
    );
    expect(await recrawl()).toEqual(['changed', 'unchanged', 'unchanged']);
    expect(await recrawl()).toEqual(['changed', 'unchanged', 'unchanged']);
    const logged = await engine.database.query(
      `SELECT change, before ->> 'state' AS before, after ->> 'state' AS after FROM changes WHERE crawl_id = $1`,
      [crawl.id],
    );
    expect(logged).toEqual(Array.from({ length: 2 }, () => ({ change: 'changed', before: 'done', after: 'done' })));
  });
});

test("a changed record counts, and a changed plug-in or its keys' order does not", async () => {
  const pluginOf = (record: string) =>
    loadPlugin(scratchFile('shop.mjs', `export default { name: 'shop', extract: ({ $ }) => (${record}) };`));
  const first = await pluginOf(`{ price: $('main').data('price'), half: '\\ud800' }`);
  const second = await pluginOf(
    `{ ...($('main').data('token') % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }), cost: [$('main').data('price')] }`,
  );
  const engine = await startEngine(await anyDatabase(), { parser: { plugins: [first, second] } });
  onTestFinished(() => engine.stop());
  const { changedAfter } = await crawlShop(engine, { plugin: first.id });
  expect(await changedAfter()).toEqual(['/price changed']);
  expect(await changedAfter({ plugin: second.id })).toEqual(['/price changed']);
  expect(await changedAfter()).toEqual(['/price changed']);
});

describeEngine('what cannot be read whole', 'any', (engine) => {
  test('a body that cannot be unpacked fails, and replaces no good row', async () => {
    const corrupt = (coding: string, start: string) =>
      text(Buffer.concat([Buffer.from(start, 'hex'), Buffer.alloc(200, 0xff)]), 'text/html', {
        'content-encoding': coding,
      });
    const site = await serveSite({
      '/': inTurn(page('Home', '/zstd', '/gzip'), corrupt('zstd', '28b52ffd0058')),
      '/zstd': corrupt('zstd', '28b52ffd0058'),
      '/gzip': corrupt('gzip', '1f8b0800000000000003'),
    });
    const crawl = await engine.crawl(site.seed);
    expect(await crawl.outcomes(site.origin)).toEqual({
      '/': 'Home',
      '/zstd': 'bad_content_coding',
      '/gzip': 'bad_content_coding',
    });
    await startRecrawl(engine, crawl.crawl);
    expect((await (await crawl.finish()).rows())[0]).toMatchObject({ title: 'Home', change: 'unreachable' });
  });

  test('a row says when its fields were cut', async () => {
    const site = await serveSite({
      '/list': text('<p>a'.repeat(1500)),
      '/long': text(`<p>${'a'.repeat(1_000_001)}`),
      '/huge': text(`${'<br>'.repeat(250_000)}<p>a`),
    });
    const crawl = await engine.crawl(
      Object.keys(site.routes).map((path) => site.origin + path),
      { extract: ['p=p'] },
    );
    expect((await crawl.rows()).map(({ fields, dataError }) => [fields.p.length, dataError])).toEqual([
      [1500, null],
      [1, '--extract: Cut at 1,000,000 characters: p.'],
      [0, 'Selectors saw only the start, since the page has 250,000 elements or more.'],
    ]);
  });
});

test('a hook that fails for a while is no change, and costs no record of the same body', async () => {
  const outage = scratchFile('outage', '');
  const source = `import fs from 'node:fs';
    export default { name: 'shop', extract: () => fs.readFileSync(${JSON.stringify(outage)}).length ? new Promise(() => {}) : 1 };`;
  const plugin = await loadPlugin(scratchFile('shop.mjs', source));
  const engine = await startEngine(await anyDatabase(), { parser: { plugins: [plugin] } });
  onTestFinished(() => engine.stop());
  const shop = await crawlShop(engine, { plugin: plugin.id, pluginTimeout: 300 });
  const { changedAfter } = shop;
  fs.writeFileSync(outage, 'on');
  expect(await changedAfter()).toEqual([]);
  expect((await shop.rows()).map(({ data }) => data)).toEqual([1, null, null]);
  fs.writeFileSync(outage, '');
  expect(await changedAfter()).toEqual([]);
});

test('stored bytes count while their pages wait for a parser', async () => {
  const engine = await startEngine(await anyDatabase());
  onTestFinished(() => engine.stop());
  const site = await serveSite({ '/': page('Home') });
  const crawl = await engine.start(site.seed, { plugin: 'absent@000000000000' });
  await expect.poll(async () => (await crawl.status()).storedBytes).toBeGreaterThan(0);
  expect((await crawl.status()).counts.done).toBe(0);
});
