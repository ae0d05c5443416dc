// A site that is away, and a session that ends. The waits are skipped by moving the database's clock.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { changeSettings, resumeCrawl, startRecrawl } from '@crawlfleet/client';
import { anyDatabase } from './support/databases.ts';
import { startEngine, type Engine } from './support/engine.ts';
import { page, redirect, reply, serveSite, type Route } from './support/site.ts';

type Handle = Awaited<ReturnType<Engine['start']>>;
let engine: Engine;
beforeAll(async () => void (engine = await startEngine(await anyDatabase(), { movableClock: true })));
afterAll(() => engine.stop());

const paths = (count: number, prefix = '/') => Array.from({ length: count }, (_, index) => prefix + index);
const hangUp: Route = (_, { socket }) => void socket.destroy();
const toLogin: Route = (response, request) => redirect(`/login?next=${request.url}`)(response, request);
const COOKIE = { cookie: ['sid=1'] };

/** Each page has its path for a title. After `left` more requests for pages, `fault` answers in their place. */
async function faultySite(links: string[], fault: Route, left = Infinity, routes: Record<string, Route> = {}) {
  const state = { left, faults: 0, isRobotsAffected: false };
  const fail: Route = (response, request) => (state.faults++, fault(response, request));
  const site = await serveSite({
    '/robots.txt': (response, request) => (state.isRobotsAffected ? fail : reply(404))(response, request),
    '*': (response, request) => {
      const own = page(request.url!, ...(request.url === '/' ? links : []));
      return (state.left-- > 0 ? own : fail)(response, request);
    },
    ...routes,
  });
  return Object.assign(state, { site, seed: site.seed });
}

async function skipUntil(condition: () => Promise<boolean> | boolean) {
  const skip = async () => (await condition()) || (await engine.clock!.skipIdleTime(), engine.queues.wake(), false);
  await expect.poll(skip, { interval: 20 }).toBe(true);
}

async function stop(crawl: Handle) {
  await skipUntil(async () => (await crawl.current()).state !== 'running');
  return (await crawl.finish()).status();
}

const resumed = async (crawl: Handle) => (await resumeCrawl(engine, crawl.crawl), stop(crawl));
const recrawled = async (crawl: Handle) => (await startRecrawl(engine, crawl.crawl), stop(crawl));
const attemptsOf = async (crawl: Handle) =>
  [...new Set((await crawl.rows()).map(({ attempts }) => attempts))].sort((one, other) => one - other);

test.each([
  ['answers 502', reply(502)],
  ['answers 503 with a Retry-After', reply(503, { 'retry-after': '5' })],
  ['hangs up', hangUp],
])('sits out a site that %s with single probes, and spends no attempt', async (_, fault) => {
  const away = await faultySite(paths(60), fault, 10);
  const crawl = await engine.start(away.seed, { retries: 1 });
  await skipUntil(async () => (await crawl.status()).setAside.length > 0);
  const before = away.faults;
  await skipUntil(() => away.faults >= before + 2);
  expect((await crawl.why(`${away.site.origin}/59`)).sentence).toContain('Its site is away');
  expect(away.faults).toBeLessThan(20);
  away.left = Infinity;
  expect(await stop(crawl)).toMatchObject({ state: 'finished', reason: null, counts: { done: 61 }, setAside: [] });
  expect(await attemptsOf(crawl)).toEqual([1]);
});

test.each([3, 4, 5])(
  'loses no page to an outage of %d requests, which may end with its last attempt',
  async (length) => {
    const away = await faultySite(
      ['/a'],
      (response, request) => {
        if (away.faults === length) away.left = Infinity;
        reply(502)(response, request);
      },
      1,
    );
    expect(await stop(await engine.start(away.seed))).toMatchObject({ state: 'finished', counts: { done: 2 } });
  },
);

test.each([0, 2])('pauses past the wait with its last URL queued, under --retries %d, and goes on', async (retries) => {
  const away = await faultySite(paths(4), reply(502), 4);
  const crawl = await engine.start(away.seed, { retries, outageWait: 2000 });
  const paused = { state: 'paused', reason: 'siteAway', counts: { done: 4, queued: 1, failed: 0 } };
  expect(await stop(crawl)).toMatchObject({ ...paused, setAside: [{ code: 'site_away' }] });
  expect(await attemptsOf(crawl)).toEqual([0, 1]);
  away.isRobotsAffected = true;
  expect(await resumed(crawl)).toMatchObject(paused);
  Object.assign(away, { left: Infinity, isRobotsAffected: false });
  expect(await resumed(crawl)).toMatchObject({ state: 'finished', counts: { done: 5 } });
});

test('a recrawl of a site that is away from the start touches no row, and reads robots.txt once it is back', async () => {
  const away = await faultySite(paths(6), reply(502));
  const crawl = await engine.crawl(away.seed, { outageWait: 1000 });
  const rows = await crawl.rows();
  Object.assign(away, { left: 0, isRobotsAffected: true });
  expect(await recrawled(crawl)).toMatchObject({ state: 'paused', reason: 'siteAway', pending: 7 });
  expect((await crawl.rows()).map((row) => ({ ...row, change: null }))).toEqual(rows);
  away.left = Infinity;
  away.site.routes['/robots.txt'] = (response) => response.end('User-agent: *\nDisallow: /5');
  expect(await recrawled(crawl)).toMatchObject({ state: 'finished', round: 1, changes: { unchanged: 6 } });
});

test('a broken section fails, even once the page that is probed first has been removed', async () => {
  const { site, seed } = await faultySite(['/a', '/b', ...paths(12, '/x/')], reply(502));
  for (const path of paths(12, '/x/')) site.routes[path] = reply(500);
  const crawl = await engine.start(seed, { retries: 1 });
  const finished = { state: 'finished', reason: null, counts: { failed: 12 }, setAside: [] };
  expect(await stop(crawl)).toMatchObject(finished);
  expect(site.paths().filter((path) => path === '/').length).toBeLessThan(10);
  site.routes['/'] = reply(404);
  expect(await recrawled(crawl)).toMatchObject({ ...finished, counts: { done: 2 } });
});

test('a page that always answers 503 with a Retry-After fails in the end', async () => {
  const { seed } = await faultySite(['/x'], reply(502), Infinity, { '/x': reply(503, { 'retry-after': '5' }) });
  const crawl = await engine.start(seed, { retries: 0 });
  expect(await stop(crawl)).toMatchObject({ state: 'finished', errors: { http_503: 1 } });
});

test('a broad crawl finishes without a host that is away, names it, and can go on', async () => {
  const away = await faultySite(paths(5), reply(502), 1);
  const others = await Promise.all(paths(3).map(() => serveSite({ '/': page('') })));
  const crawl = await engine.start([away.seed, ...others.map(({ seed }) => seed)], { outageWait: 86_400_000 });
  expect(await stop(crawl)).toMatchObject({
    state: 'finished',
    reason: 'siteAway',
    counts: { done: 4, queued: 5 },
    setAside: [{ origin: away.site.origin, code: 'site_away' }],
  });
  away.left = Infinity;
  expect(await resumed(crawl)).toMatchObject({ state: 'finished', reason: null, counts: { done: 9 } });
});

test("an origin that is away does not hold up its host's other origin", async () => {
  const [away, well] = [await faultySite(paths(30), reply(502), 1), await faultySite(paths(30), reply(502))];
  const seeds = [away.seed, well.seed.replace(well.site.host, away.site.host)];
  const crawl = await engine.start(seeds, { outageWait: 1000 });
  expect(await stop(crawl)).toMatchObject({ state: 'paused', counts: { done: 32, queued: 30 } });
});

test.each([
  ['a redirect to sign in', toLogin],
  ['a 401', reply(401)],
  ['a redirect to any one place', redirect('/welcome')],
])('stops at %s, keeps every row, and goes on with a new cookie', async (_, fault) => {
  const app = await faultySite(paths(16), fault, 16, { '/login': page('Sign in'), '/welcome': page('Welcome') });
  const crawl = await engine.start(app.seed, COOKIE);
  const signedOut = { state: 'paused', reason: 'signedOut', setAside: [{ code: 'signed_out' }] };
  expect(await stop(crawl)).toMatchObject({ ...signedOut, counts: { done: 16, queued: 1, redirected: 0, failed: 0 } });
  app.left = Infinity;
  await changeSettings(engine, crawl.crawl, { cookie: ['sid=2'] });
  expect(await resumed(crawl)).toMatchObject({ state: 'finished', counts: { done: 17 } });
  app.left = 0;
  expect(await recrawled(crawl)).toMatchObject({ ...signedOut, counts: { done: 17 }, pending: 17 });
});

test('public pages do not hide a lost session, and a section that is closed is not taken for one', async () => {
  let sid = 'sid=1';
  const forMembers: Route = (response, request) =>
    (request.headers.cookie === sid ? page('Private') : toLogin)(response, request);
  const own = [...paths(4, '/admin/'), ...paths(4, '/my/')];
  const site = await serveSite({ '/': page('', ...own), '/login': page('Sign in'), '*': forMembers });
  const crawl = await engine.crawl(site.seed, { ...COOKIE, connectionsPerHost: 1 });
  sid = 'sid=2';
  expect(await recrawled(crawl)).toMatchObject({ reason: 'signedOut', counts: { done: 9 } });
  await changeSettings(engine, crawl.crawl, { cookie: [sid] });
  for (const path of paths(4, '/admin/')) site.routes[path] = toLogin;
  expect(await resumed(crawl)).toMatchObject({ state: 'finished', counts: { redirected: 4 } });
});

test('a session that the site renews by a detour is not lost', async () => {
  const renew: Route = (response, request) =>
    redirect(request.url!.split('=')[1]!, { 'set-cookie': 'sid=2; Path=/' })(response, request);
  const fault: Route = (response, request) => {
    if (request.url!.startsWith('/auth')) return renew(response, request);
    return (request.headers.cookie === 'sid=2' ? page('') : redirect(`/auth?next=${request.url}`))(response, request);
  };
  const crawl = await engine.start((await faultySite(paths(8), fault, 3)).seed, COOKIE);
  expect(await stop(crawl)).toMatchObject({ state: 'finished', reason: null });
});
