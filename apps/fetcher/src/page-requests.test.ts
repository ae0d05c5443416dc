import { text as readText } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { HttpClient } from '@crawlfleet/http';
import { DEFAULT_SETTINGS, headerValues, noMeter } from '@crawlfleet/model';
import { NetworkWatch } from '@crawlfleet/session';
import { expect, onTestFinished, test } from 'vitest';
import { batchOf } from '../../../test/support/batches.ts';
import { TestClock } from '../../../test/support/clocks.ts';
import { inTurn, redirect, reply, serveSite, text, type Route } from '../../../test/support/site.ts';
import { Lease, momentOn } from './lease.ts';
import { createPageTools } from './page-hosts.ts';
import { PageRequests } from './page-requests.ts';

const script = (headers = {}) => text('run()', 'text/javascript', headers);
const CACHED = { 'cache-control': 'max-age=60' };

/** One fetcher, with a real client on a test's clock. `known` is what the database says of other hosts. */
function setUp(given = {}, known = {}) {
  const [clock, client, { signal }] = [new TestClock(), new HttpClient({ env: {} }), new AbortController()];
  onTestFinished(() => client.close());
  const settings = { ...DEFAULT_SETTINGS, allowPrivate: true, delay: 5000, ...given };
  const network = new NetworkWatch(clock, signal, () => {});
  const inSlot = (_settings, request) => request();
  const tools = { client, clock, network, meter: noMeter, stopping: signal, aborting: signal, inSlot };
  const accessOf = async (_crawlId, host) => batchOf([], { trusted: false, ...known[host] });
  const shared = createPageTools(accessOf);

  /** Opens a page in a visit of its own. */
  function open(url: string, changes = {}) {
    const batch = batchOf([url], { now: clock.wall(), seedOrigins: [new URL(url).origin], ...changes });
    const lease = new Lease(batch, settings, { ...tools, renewLease: async () => true }, momentOn(clock));
    const requests = new PageRequests(lease, shared, lease);
    const { gate } = requests.session;
    const page = requests.open(url);
    const fetch = (target: string, more = {}) =>
      page.fetch({ url: new URL(target, new URL(url).origin).href, method: 'GET', headers: [], ...more });
    const get = async (target: string, more = {}) => {
      const response = await fetch(target, more);
      return 'refused' in response ? response.refused : `${response.status} ${Buffer.from(response.body).toString()}`;
    };
    return { page, requests, gate, fetch, get };
  }
  return { clock, open };
}

/** Answers after a moment, and counts how many requests it had at once. */
/** Answers nothing until so many requests are open at once. */
function counting(least: number) {
  const count = { open: 0, most: 0 };
  const held: (() => void)[] = [];
  const route: Route = (response) => {
    count.most = Math.max(count.most, ++count.open);
    held.push(() => (count.open--, response.end()));
    if (count.most >= least) for (const answer of held.splice(0)) setTimeout(answer, 30);
  };
  return { count, route };
}

test("sends a page's POST and headers under the crawler's name, and gives one decoded hop", async () => {
  const site = await serveSite({
    '/echo': async (response, request) =>
      response
        .writeHead(200, { 'content-encoding': 'gzip' })
        .end(gzipSync(`${request.method} ${await readText(request)}`)),
    '/moved': redirect('/echo'),
  });
  const { fetch, get } = setUp().open(site.seed);
  const headers = Object.entries({ Accept: 'application/json', 'X-App': '1', 'User-Agent': 'Chrome', Host: 'other' });
  const response = await fetch('/echo', { method: 'POST', headers, body: Buffer.from('{"é":1}') });
  expect([String(response.body), headerValues(response.headers, 'content-encoding')]).toEqual(['POST {"é":1}', []]);
  expect(site.requests[1].headers).toMatchObject({
    accept: 'application/json',
    'x-app': '1',
    'user-agent': expect.stringContaining('crawlfleet'),
    host: new URL(site.seed).host,
  });
  expect([await get('/moved'), await get('/echo', { method: 'HEAD' })]).toEqual(['302 ', '200 ']);
  expect(site.paths()).toEqual(['/echo', '/moved', '/echo']);
});

test('refuses what robots.txt, a ban, a limit or good manners forbid, on any host', async () => {
  const routes = { '/robots.txt': text('User-agent: *\nDisallow: /private'), '*': text('x'.repeat(2000)) };
  const packed = text(gzipSync('x'.repeat(2000)), 'text/plain', { 'content-encoding': 'gzip' });
  const [site, other, banned] = await Promise.all([1, 2, 3].map(() => serveSite({ ...routes, '/packed': packed })));
  const down = await serveSite({ '/robots.txt': reply(500) });
  const { get } = setUp({ maxSize: 1000 }, { [banned.host]: { banned: true } }).open(site.seed);
  for (const { origin } of [site, other]) {
    expect(await get(`${origin}/private/data`)).toContain(`Line 2 of ${origin}/robots.txt`);
    expect(await get(`${origin}/api/logout`, { method: 'POST' })).toContain('signs out');
    expect(await get(`${origin}/item/1`, { method: 'DELETE' })).toContain('DELETE');
    for (const path of ['/large', '/packed']) expect(await get(origin + path)).toContain('--max-size');
  }
  expect(await get(banned.seed)).toContain('is banned');
  expect(await get(down.seed)).toContain('robots.txt answered with status 500');
  expect([site.paths(), banned.requests, down.paths()]).toEqual([['/large', '/packed'], [], []]);
  expect(other.paths()).toEqual(site.paths());
});

test("another host's private address is open only if it and the page's host are typed seeds", async () => {
  const [site, other, seed] = await Promise.all([1, 2, 3].map(() => serveSite({ '*': script(CACHED) })));
  const { open } = setUp({ allowPrivate: false }, { [seed.host]: { trusted: true } });
  expect(await open(site.seed).get(other.seed)).toContain('a private address');
  expect(await open(site.seed).get(seed.seed)).toBe('200 run()');
  expect(await open(other.seed, { trusted: false }).get(seed.seed)).toContain('a private address');
  expect([other.requests, seed.paths()]).toEqual([[], ['/']]);
});

test("credentials go to seeds' origins alone, and not at the wish of a page from elsewhere", async () => {
  const [site, other, seed] = await Promise.all([1, 2, 3].map(() => serveSite({ '*': script() })));
  const otherPort = await serveSite({ '*': script() }, { host: site.host });
  const given = { header: ['X-Key: secret'], cookie: ['session=secret'] };
  const { open } = setUp(given, { [seed.host]: { seedOrigins: [seed.origin] } });
  const { get } = open(site.seed, { seedOrigins: [site.origin, site.seed.replace('//', '//ann:secret@')] });
  for (const { origin } of [site, other, seed, otherPort]) await get(`${origin}/a`);
  await open(other.seed, { seedOrigins: [] }).get(`${seed.origin}/b`);
  const sent = ({ requests }, path) => {
    const { headers } = requests.find((request) => request.path === path);
    return ['x-key', 'cookie', 'authorization'].filter((name) => name in headers).join();
  };
  expect([sent(site, '/a'), sent(seed, '/a')]).toEqual(['x-key,cookie,authorization', 'x-key,cookie']);
  expect([sent(other, '/a'), sent(otherPort, '/a'), sent(seed, '/b')]).toEqual(['', '', '']);
});

test('scripts see and set cookies, but for HttpOnly ones', async () => {
  const cookies = ['theme=dark', 'lang=en', 'id=1; HttpOnly', 'session=renewed; Domain=localhost'];
  const site = await serveSite({ '*': script({ 'set-cookie': cookies }) });
  const { fetch, requests, page } = setUp({ cookie: ['session=given'] }).open(site.seed);
  expect(page.cookies).toEqual(['session=given; Path=/']);
  expect(headerValues((await fetch('/a')).headers, 'set-cookie')).toEqual([
    'theme=dark',
    'lang=en',
    'session=renewed; Path=/',
  ]);
  expect(requests.open(site.seed).cookies).toEqual([
    'theme=dark; Path=/',
    'lang=en; Path=/',
    'session=renewed; Path=/',
  ]);
  // Another port of the host is no seed's origin.
  expect(requests.open(site.seed.replace(/:\d+/, ':1')).cookies).toEqual(['theme=dark; Path=/', 'lang=en; Path=/']);
  // A script has changed theme, deleted lang and set own.
  await fetch('/b', { headers: [['Cookie', 'session=renewed; theme=light; own=1']] });
  expect(site.requests.at(-1).headers.cookie).toBe('id=1; session=renewed; theme=light; own=1');
});

test('waits for a Crawl-delay, and not for the delay between pages', async () => {
  const quick = await serveSite({ '*': script() });
  const slow = await serveSite({ '/robots.txt': text('User-agent: *\nCrawl-delay: 2'), '*': script() });
  const { clock, open } = setUp({ connectionsPerHost: 4 });
  const times: number[] = [];
  for (const site of [quick, slow]) {
    site.server.prependListener('request', () => times.push(clock.monotonic()));
    const { get } = open(site.seed);
    await Promise.all([get('/a'), get('/b')]);
  }
  expect(times).toEqual([0, 0, 0, 0, 2000, 4000]);
});

test("the page's host gets the lease's connections, and another gets two from all visits", async () => {
  const [own, shared] = [counting(3), counting(2)];
  const [site, second, cdn] = await Promise.all([own, own, shared].map(({ route }) => serveSite({ '*': route })));
  const { open } = setUp({ connectionsPerHost: 3 });
  const [one, two] = [open(site.seed), open(second.seed)];
  await Promise.all(
    [1, 2, 3, 4, 5].flatMap((n) => [one.get(`/${n}`), one.get(`${cdn.seed}a${n}`), two.get(`${cdn.seed}b${n}`)]),
  );
  expect([own.count.most, shared.count.most]).toEqual([3, 2]);
  expect(cdn.requests).toHaveLength(11);
});

test('waits out a short Retry-After; a long one ends the batch and interrupts the page', async () => {
  const site = await serveSite({
    '/short': inTurn(reply(429, { 'retry-after': '2' }), script()),
    '/long': reply(503, { 'retry-after': '120' }),
  });
  const { clock, open } = setUp();
  const first = open(site.seed);
  expect([await first.get('/short'), clock.monotonic(), first.page.close()]).toEqual(['200 run()', 2000, null]);
  const { get, gate, page } = open(site.seed);
  expect([await get('/long'), await get('/next')]).toEqual(['503 ', expect.stringContaining('no requests for')]);
  expect([gate.isOpen, gate.readyAt, page.close()?.code]).toEqual([false, 122_000, 'host_paused']);
  expect(site.paths()).toEqual(['/short', '/short', '/long']);
});

test('sends a GET again when a used connection is reset, and a POST once, on a new connection', async () => {
  const used = new WeakSet();
  const resetIfUsed: Route = (response, { socket }) => {
    if (used.has(socket)) socket.destroy();
    else response.end('ok');
    used.add(socket);
  };
  const site = await serveSite({ '*': resetIfUsed, '/reset': (_, { socket }) => void socket.destroy() });
  const { get } = setUp().open(site.seed);
  expect([await get('/a'), await get('/b'), await get('/c', { method: 'POST' })]).toEqual(Array(3).fill('200 ok'));
  expect(await get('/reset', { method: 'POST' })).toContain('connection');
  expect(site.paths()).toEqual(['/a', '/b', '/b', '/c', '/reset']);
});

test("holds a redirect for a short Retry-After, robots.txt's too, and refuses it for a long one", async () => {
  const site = await serveSite({
    '/robots.txt': redirect('/rules', { 'retry-after': '1' }),
    '/short': redirect('/a', { 'retry-after': '2' }),
    '/long': redirect('/a', { 'retry-after': '120' }),
    '*': script(),
  });
  const { clock, open } = setUp();
  const { get } = open(site.seed);
  expect([await get('/short'), clock.monotonic()]).toEqual(['302 ', 3000]);
  expect([await get('/long'), await get('/a'), clock.monotonic()]).toEqual([
    expect.stringContaining('Retry-After'),
    '200 run()',
    3000,
  ]);
});

test("caches by HTTP's rules, within one crawl", async () => {
  const site = await serveSite({
    '/fresh': script({ ...CACHED, 'set-cookie': 'a=1' }),
    '/varied': script({ ...CACHED, vary: 'X-Language' }),
    '/never': script({ 'cache-control': 'no-store, max-age=60' }),
    '/tagged': (response, request) =>
      response.writeHead(request.headers['if-none-match'] === '"1"' ? 304 : 200, { etag: '"1"' }).end('run()'),
  });
  const { open } = setUp();
  const { get, fetch } = open(site.seed);
  await Promise.all([get('/fresh'), get('/fresh'), open(site.seed).get('/fresh')]);
  expect(headerValues((await fetch('/fresh')).headers, 'set-cookie')).toEqual([]);
  expect(site.paths()).toEqual(['/fresh']);
  await open(site.seed, { crawlId: 2 }).get('/fresh');
  for (const language of ['en', 'en', 'de']) await get('/varied', { headers: [['X-Language', language]] });
  for (const path of ['/never', '/never', '/tagged', '/tagged']) expect(await get(path)).toBe('200 run()');
  expect(site.paths()).toEqual(['/fresh', '/varied', '/never', '/tagged'].flatMap((path) => [path, path]));
  expect(site.requests.at(-1).headers['if-none-match']).toBe('"1"');
});

test('closing a page drops its open request, and sends none that waited', async () => {
  const site = await serveSite({ '*': () => {} });
  const { get, page } = setUp({ connectionsPerHost: 1 }).open(site.seed);
  const answers = Promise.all([get('/poll'), get('/next')]);
  await expect.poll(() => site.paths()).toHaveLength(1);
  expect(page.close()).toBeNull();
  expect(await answers).toEqual(['The request was stopped.', 'The request was stopped.']);
  expect(site.paths()).toHaveLength(1);
});
