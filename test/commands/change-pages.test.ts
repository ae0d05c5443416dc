import { expect, test } from 'vitest';
import { startRecrawl } from '@crawlfleet/client';
import { parseLines } from '../support/cli.ts';
import { describeEngine } from '../support/engine.ts';
import { page, reply, serveSite, text, type Route } from '../support/site.ts';
import { servePages, Visitor } from '../support/visitor.ts';

const fares = (price: number | string) => text(`<title>Fares</title><main><p>It costs ${price} today.</p></main>`);

describeEngine("the dashboard's changes", 'both', (engine) => {
  async function watch(routes: Record<string, Route>) {
    const site = await serveSite(routes);
    const handle = await engine.crawl(site.seed);
    const visitor = new Visitor(await servePages(engine));
    async function recrawl(next: Record<string, Route>) {
      Object.assign(site.routes, next);
      await startRecrawl(engine, await handle.current());
      await handle.finish();
    }
    return { visitor, recrawl, crawl: handle.crawl, home: `/crawls/${handle.crawl.name}` };
  }

  test("each figure of the last recrawl opens just so many diffs, and the list's download has the same", async () => {
    const { visitor, recrawl, home } = await watch({
      '/': page('Home', '/a', '/b', '/c', '/港'),
      '/a': fares(1),
      '/b': fares(20),
      '/%E6%B8%AF': fares(300),
    });
    expect((await visitor.open(`${home}/changes`)).text()).toContain('this crawl has had none');
    await recrawl({ '/a': fares(2), '/b': fares(21) });
    await recrawl({ '/a': fares('&lt;script&gt;'), '/c': fares(4000), '/%E6%B8%AF': reply(404) });

    const { $ } = await visitor.open(home);
    expect($('[aria-label=Results] a:contains(Changes)').attr('href')).toBe(`${home}/changes`);
    const listOf = (change: string) => visitor.open($(`.bars a:contains(${change})`).attr('href')!);
    for (const change of ['new', 'changed', 'gone']) expect((await listOf(change)).text('article .badge')).toBe(change);
    const changed = await listOf('changed');
    expect([changed.text('del'), changed.text('del mark')]).toEqual(['-It costs 2 today.', '2']);
    expect(changed.text('ins')).toContain('script');
    expect(changed.$('main script')).toHaveLength(0);
    const follow = async (label: string) =>
      String((await visitor.open(changed.$(`a:contains(${label})`).attr('href')!)).bytes);
    expect(await follow('Bytes before')).toContain('It costs 2 today');
    expect(parseLines(await follow('JSON Lines'))).toMatchObject([{ diff: expect.stringContaining('-It costs 2') }]);
    expect(await follow('CSV')).toMatch(/^\ufeffurl,change,at,.*\r\nhttp.*\/a,changed,/);
    expect((await listOf('new')).text()).not.toContain('Bytes before');

    const count = async (query: string) => (await visitor.open(`${home}/changes?${query}`)).text('.range');
    expect(await count('change=&lastRecrawl=&contains=')).toBe('5 changes');
    expect(await count('change=changed')).toBe('3 changes');
    expect(await count('contains=港')).toBe('1 change');
    for (const bad of ['?change=moved', '?colour=red', '?after=20_x', '?lastRecrawl=perhaps'])
      expect((await visitor.open(`${home}/changes${bad}`)).status, bad).toBe(400);
    expect((await visitor.open(`${home}/changes/nothing`)).status).toBe(404);
  });

  test('a long diff goes on in a page of its own, and a line of dashes is not taken for a header', async () => {
    const lines = (word: string) =>
      text(`<pre>${Array.from({ length: 40 }, (_, n) => `${word} ${n}`).join('\n')}</pre>`);
    const { visitor, recrawl, home } = await watch({ '/': lines('--') });
    await recrawl({ '/': lines('++') });
    const list = await visitor.open(`${home}/changes`);
    expect(list.$('ins')).toHaveLength(0);
    const { $ } = await visitor.open(list.$('a:contains(Show the whole diff)').attr('href')!);
    expect([$('.diff b').length, $('del').length, $('ins').length]).toEqual([1, 40, 40]);
  });

  test('a long log is paged newest first, and a filter finds its oldest line', async () => {
    const { visitor, recrawl, home, crawl } = await watch({ '/': fares(1) });
    await recrawl({ '/': fares(2) });
    await engine.database.query(
      `INSERT INTO changes (crawl_id, url_id, at, change, after)
       SELECT crawl_id, url_id, at, 'new', json_build_object('state', 'done', 'title', n::text)
       FROM changes, generate_series(2, 21000) n WHERE crawl_id = $1 ORDER BY n`,
      [crawl.id],
    );
    const first = await visitor.open(`${home}/changes`);
    const second = await visitor.open(first.$('[rel=next]').attr('href')!);
    expect([first, second].map((each) => [each.text('.range'), each.$('h2 a').first().text()])).toEqual([
      ['1 to 20 of 21,000 changes', '21000'],
      ['21 to 40 of 21,000 changes', '20980'],
    ]);
    expect((await visitor.open(`${home}/changes?change=new`)).text('.range')).toContain('at least 20,000');
    expect((await visitor.open(`${home}/changes?change=changed`)).text('ins')).toBe('+It costs 2 today.');
    const { changes } = JSON.parse(String((await visitor.open(`/api${home}/changes?change=new&limit=60`)).bytes));
    expect([changes.length, changes.at(-1).title]).toEqual([60, '61']);
  });
});
