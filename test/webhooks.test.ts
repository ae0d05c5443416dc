import { expect, onTestFinished, test, vi } from 'vitest';
import { copyCrawl, crawlReport, getCrawl, operations, parseSeeds, removeCrawl, startCrawl } from '@crawlfleet/client';
import { readChanges } from '@crawlfleet/export';
import { saveWebhook } from '@crawlfleet/frontier';
import { parseSettings } from '@crawlfleet/model';
import { createDatabase } from './support/databases.ts';
import { describeEngine, startEngine } from './support/engine.ts';
import { SECRET, serveReceiver } from './support/receiver.ts';
import { hasServers } from './support/servers.ts';
import { inTurn, page, redirect, reply, serveSite, text } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

const hang = () => {};
let crawls = 0;

describeEngine('webhooks', 'both', (engine) => {
  async function start(seed: string, webhook: string, settings = {}) {
    const crawl = await startCrawl(engine, {
      name: `hooked-${++crawls}`,
      seeds: parseSeeds('local', [seed]),
      settings: { delay: 0, webhook, webhookSecret: SECRET, ...settings },
    });
    onTestFinished(() => removeCrawl(engine, crawl).then(() => {}));
    const status = async () => crawlReport(engine, await getCrawl(engine, crawl.name));
    const until = (expected: object) => expect.poll(status, { interval: 25 }).toMatchObject(expected);
    return { crawl, status, until };
  }
  const home = async () => (await serveSite({ '/': page('Home') })).seed;

  test('the dashboard lists what waits and each attempt, and redelivers', async () => {
    const receiver = await serveReceiver(reply(410));
    const { crawl, until } = await start(await home(), receiver.url);
    await until({ webhook: { stopped: true } });
    const visitor = new Visitor(await servePages(engine));
    const overview = await visitor.open(`/crawls/${crawl.name}`);
    expect(overview.text().match(/http_410/g)).toHaveLength(1);
    const stopped = await visitor.open(overview.$('a:contains(Deliveries)').attr('href')!);
    const { id } = receiver.posts[0];
    expect(stopped.text('[aria-label="Undelivered events"] tbody')).toContain(`crawl.finished${id}`);
    expect(stopped.text('[aria-label=Attempts] tbody')).toMatch(`crawl.finished${id}failed http_410`);
    expect(String(stopped.bytes)).not.toContain('t0ken');

    await engine.database.query(
      `INSERT INTO webhook_attempts (crawl_id, n, code, message) SELECT $1, generate_series(2, 50), 'timeout', 'Late.'`,
      [crawl.id],
    );
    receiver.answer = reply(204);
    await visitor.open(stopped.$('form:contains(Redeliver)').attr('action')!, {});
    await until({ webhook: { delivered: 1 } });
    expect((await visitor.open(stopped.path)).text()).not.toMatch(/Redeliver|Undelivered|http_410/);
    const { attempts } = JSON.parse(String((await visitor.open(`/api${stopped.path}`)).bytes));
    expect(attempts).toHaveLength(50);
    expect(attempts[0]).toMatchObject({ id, type: 'crawl.finished', error: null });

    await operations.set(engine, crawl, { webhook: null });
    expect((await visitor.open(stopped.path)).text()).toContain('has no webhook');
    expect(await engine.database.query('SELECT FROM webhook_attempts WHERE crawl_id = $1', [crawl.id])).toEqual([]);
  });

  test('an event is signed, keeps its id and body when it is sent again, and carries nothing of the crawl', async () => {
    const receiver = await serveReceiver(inTurn(reply(503, { 'retry-after': '2', 'set-cookie': 'r=1' }), reply(204)));
    receiver.routes['/'] = text('<title>Home</title>', 'text/html', { 'set-cookie': 'jar=1' });
    const settings = { header: ['X-Key: k'], cookie: ['given=1'] };
    const { crawl, until } = await start(receiver.seed.replace('//', '//user:pass@'), receiver.url, settings);
    await until({ webhook: { failures: 1, error: { code: 'http_503' }, undelivered: { events: 1 } } });
    await until({ webhook: { delivered: 1, error: null, undelivered: { events: 0 } }, warnings: [] });
    const [first, second] = receiver.posts;
    expect(first).toMatchObject({
      type: 'crawl.finished',
      isSigned: true,
      data: { crawl: crawl.name, counts: { done: 1 } },
    });
    expect(second).toMatchObject({ id: first.id, body: first.body, isSigned: true });
    expect(second.at - first.at).toBeGreaterThan(1900);
    expect(Object.keys(second.headers).filter((name) => /cookie|authorization|x-key/.test(name))).toEqual([]);
  });

  test("each round's changes go before its end, in events of bounded size, after an outage too", async () => {
    const paths = Array.from({ length: 12 }, (_, index) => `/p${index}`);
    const article = (word: string, lines: number) =>
      text(`<title>T</title><main>${`<p>${word} 漢字 stands in this line of the article.</p>`.repeat(lines)}</main>`);
    const site = await serveSite({ '/': page('Home', ...paths), '*': article('One', 100) });
    const receiver = await serveReceiver(reply(410));
    const { crawl, until, status } = await start(site.seed, receiver.url);
    await until({ webhook: { stopped: true } });
    for (const routes of [{ '*': article('Two', 100) }, { '/p0': article('Three', 1800) }]) {
      Object.assign(site.routes, routes);
      await operations.recrawl(engine, crawl);
      await until({ state: 'finished' });
    }
    expect((await status()).warnings.join()).toMatch(/3 events and 13 more changes.*410.*until `redeliver`/);
    expect(receiver.posts.splice(0)).toHaveLength(1);

    receiver.answer = reply(200);
    await operations.redeliver(engine, crawl);
    await until({ webhook: { undelivered: { events: 0, changes: 0 } } });
    expect(receiver.posts.map(({ data }) => (data.pages ? 'c' : data.round)).join('')).toMatch(/^0cc+1c2$/);
    expect(Math.max(...receiver.posts.map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(65_536);
    const sent = receiver.posts.flatMap(({ data }) => data.pages ?? []);
    const log = await readChanges({ ...engine, crawl }, { limit: 100 });
    expect(sent.slice(0, -1)).toEqual(log.slice(0, -1));
    expect(sent.at(-1)).toMatchObject({ cursor: log[12].cursor, diffNote: expect.stringMatching(/^cut: /) });
  });

  test('a pause is told, by hand or at a limit', async () => {
    const site = await serveSite({ '/': page('Home', '/a'), '/a': page('A', '/b'), '*': page('B') });
    const receiver = await serveReceiver();
    const limited = await start(site.seed, receiver.url, { maxStorage: 1 });
    await limited.until({ webhook: { delivered: 1 } });
    const slow = await start(site.seed, receiver.url, { delay: 60_000 });
    await operations.pause(engine, slow.crawl);
    await slow.until({ webhook: { delivered: 1 } });
    expect(receiver.posts.map(({ type, data }) => `${type} ${data.reason}`)).toEqual([
      'crawl.paused maxStorage',
      'crawl.paused null',
    ]);
  });

  test('a receiver that hangs delays no other, and gets its event again after a kill', async () => {
    const [stuck, other] = [await serveReceiver(inTurn(hang, reply(204))), await serveReceiver()];
    const first = await start(await home(), stuck.url);
    await expect.poll(stuck.types).toEqual(['crawl.finished']);
    await (await start(await home(), other.url)).until({ webhook: { delivered: 1 } });
    expect((await first.status()).webhook).toMatchObject({ delivered: 0, failures: 0 });
    await engine.killAndRestart();
    await first.until({ webhook: { delivered: 1 } });
    expect(stuck.posts.map(({ id }) => id)).toEqual([stuck.posts[0].id, stuck.posts[0].id]);
  });

  test('a redirect is not followed, and a new URL takes over what is undelivered', async () => {
    const target = await serveReceiver();
    const { crawl, until } = await start(await home(), (await serveReceiver(redirect(target.url))).url);
    await until({ webhook: { error: { code: 'http_302' } } });
    expect(target.requests).toEqual([]);
    await operations.set(engine, crawl, { webhook: target.url });
    await until({ webhook: { delivered: 1 } });
  });

  test("an address from the API gets none of a typed one's trust", async () => {
    const receiver = await serveReceiver(reply(410));
    const { crawl, until } = await start(await home(), receiver.url);
    await until({ webhook: { stopped: true } });
    const webhook = `${receiver.origin}/other`;
    await expect(operations.set({ ...engine, access: 'public' }, crawl, { webhook })).rejects.toMatchObject({
      code: 'private_address',
    });
    // As for a name that does not show where it leads.
    await saveWebhook(engine.database, crawl.id, false);
    await until({ webhook: { error: { code: 'private_address' } } });
    expect(receiver.posts).toHaveLength(1);
  });

  test('removing a webhook says what that drops, and a later one is not told of it', async () => {
    const receiver = await serveReceiver(reply(410));
    const { crawl, until } = await start(await home(), receiver.url);
    await until({ webhook: { stopped: true } });
    const warn = vi.fn();
    await operations.set({ ...engine, log: { ...engine.log, warn } }, crawl, { webhook: null });
    expect(warn.mock.calls[0][1]).toContain('1 event');
    await expect(operations.redeliver(engine, crawl)).rejects.toThrow('has no webhook');
    await operations.set(engine, crawl, { webhook: receiver.url });
    await until({ webhook: { stopped: false, undelivered: { events: 0 } } });
  });

  test.skipIf(!hasServers)('a copy has the undelivered events, and a delete removes them', async () => {
    const receiver = await serveReceiver(inTurn(reply(410), reply(204)));
    const { crawl, until } = await start(await home(), receiver.url);
    await until({ webhook: { stopped: true } });
    const to = await createDatabase();
    await copyCrawl(engine, crawl, { to });
    await removeCrawl(engine, crawl);
    const left = 'SELECT FROM webhooks WHERE crawl_id = $1 UNION ALL SELECT FROM webhook_events WHERE crawl_id = $1';
    expect(await engine.database.query(left, [crawl.id])).toEqual([]);
    const target = await startEngine(to);
    onTestFinished(() => target.stop());
    await operations.redeliver(target, await getCrawl(target, crawl.name));
    await expect.poll(() => receiver.posts.map(({ id }) => id)).toEqual([receiver.posts[0].id, receiver.posts[0].id]);
  });
});

test.each([{ webhook: 'ftp://t0ken' }, { webhookSecret: 't0ken' }, { webhookSecret: 'whsec_t0ken' }])(
  '%o is refused without being quoted',
  (given) => expect(() => parseSettings(given)).toThrow(/^Give (?!.*t0ken)/),
);
