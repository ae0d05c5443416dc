// What a recrawl calls changed.
import { startRecrawl } from '@crawlfleet/client';
import { loadPlugin } from '@crawlfleet/parser';
import { expect, onTestFinished, test } from 'vitest';
import { anyDatabase } from './support/databases.ts';
import { describeEngine, startEngine, type Engine } from './support/engine.ts';
import { scratchFile } from './support/scratch.ts';
import { serveSite, text } from './support/site.ts';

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
