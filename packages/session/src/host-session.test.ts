import { HttpClient } from '@crawlfleet/http';
import { DEFAULT_SETTINGS, noMeter } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { TestClock } from '../../../test/support/clocks.ts';
import { inTurn, page, redirect, reply, serveSite, text, type Route } from '../../../test/support/site.ts';
import { HostSession } from './host-session.ts';

/** A session with a real site and client, on a test's clock. `get` gives a status, or a failure's code. */
async function setUp(routes: Record<string, Route>, { settings = {}, known = {}, lease } = {}) {
  const [site, clock, client] = [await serveSite(routes), new TestClock(), new HttpClient({ env: {} })];
  onTestFinished(() => client.close());
  const { signal } = new AbortController();
  const tools = {
    client,
    clock,
    meter: noMeter,
    stopping: signal,
    aborting: signal,
    inSlot: (_, request) => request(),
  };
  const access = { trusted: true, seedOrigins: [site.origin], banned: false, closedUntil: null };
  const host = {
    ...access,
    host: site.host,
    now: clock.wall(),
    cookies: null,
    domainCookies: {},
    origins: {},
    ...known,
  };
  const session = new HostSession(host, { ...DEFAULT_SETTINGS, delay: 0, ...settings }, tools, lease);
  const times: number[] = [];
  site.server.prependListener('request', () => times.push(clock.monotonic()));
  const get = async (path: string, more = {}) => {
    const result = await session.send({ url: site.origin + path, maxSize: 1000, wantsBody: () => true, ...more });
    return 'failure' in result ? result.failure.code : result.capture.status;
  };
  return { site, clock, times, get };
}

const leaseOf = () => ({ covers: () => true, extendToCover: async () => true, enterAddress: async () => null });
const POST = { fromPage: { method: 'POST', headers: [] } };

test('reads robots.txt once for requests that come together, and sends none that it forbids', async () => {
  const { site, get } = await setUp({ '/robots.txt': text('User-agent: *\nDisallow: /private'), '*': page('') });
  expect(await Promise.all([get('/a'), get('/private'), get('/b')])).toEqual([200, 'robots_disallowed', 200]);
  expect(site.requests.map(({ path }) => path).sort()).toEqual(['/a', '/b', '/robots.txt']);
});

test('sends nothing to a banned host, or while robots.txt cannot be read', async () => {
  const banned = await setUp({ '*': page('') }, { known: { banned: true } });
  expect([await banned.get('/'), banned.site.requests]).toEqual(['banned', []]);
  const { get, clock } = await setUp({ '/robots.txt': inTurn(reply(500), reply(404)), '*': page('') });
  expect([await get('/'), await get('/')]).toEqual(['robots_unreachable', 'robots_unreachable']);
  clock.advance(1000);
  expect(await get('/')).toBe(200);
});

test('keeps the delay for as long as it takes without a lease, and only within the time slice under one', async () => {
  const settings = { delay: 900 };
  const free = await setUp({ '*': page('') }, { settings });
  const leased = await setUp({ '*': page('') }, { settings: { ...settings, connectionsPerHost: 1 }, lease: leaseOf() });
  const getAll = ({ get }) => Promise.all(['/a', '/b', '/c'].map((path) => get(path)));
  expect([await getAll(free), free.times]).toEqual([
    [200, 200, 200],
    [0, 900, 1800, 2700],
  ]);
  expect([await getAll(leased), leased.times]).toEqual([
    [200, 200, 'aborted'],
    [0, 900, 1800],
  ]);
});

test('repeats a GET after a short Retry-After, but not a POST, and not under a lease', async () => {
  const busyOnce = () => inTurn(reply(429, { 'retry-after': '2' }), page(''));
  const free = await setUp({ '/get': busyOnce(), '/post': busyOnce(), '/long': reply(503, { 'retry-after': '60' }) });
  expect([await free.get('/get'), free.clock.monotonic(), await free.get('/post', POST)]).toEqual([200, 2000, 429]);
  expect([await free.get('/long'), await free.get('/get')]).toEqual([503, 'host_paused']);
  const leased = await setUp({ '*': busyOnce(), '/robots.txt': reply(404) }, { lease: leaseOf() });
  expect([await leased.get('/'), await leased.get('/')]).toEqual([429, 'aborted']);
});

test.each([undefined, leaseOf()])('repeats a request whose idle connection the server had closed', async (lease) => {
  const reset: Route = (_, { socket }) => void socket.destroy();
  const { site, get } = await setUp({ '/': inTurn(reset, page('')) }, { lease });
  expect([await get('/'), site.paths()]).toEqual([200, ['/', '/']]);
});

test("keeps the host's cookies, and gives none of them to a host that robots.txt redirects to", async () => {
  const other = await serveSite({ '/rules': text('') });
  const routes = { '/robots.txt': redirect(`${other.origin}/rules`, { 'set-cookie': 'id=1' }), '/': page('') };
  const { site, get } = await setUp(routes, { settings: { allowPrivate: true } });
  await get('/');
  expect([other.requests[0].headers.cookie, site.requests[1].headers.cookie]).toEqual([undefined, 'id=1']);
});

test('opens the circuit breaker after 50 refusals', async () => {
  const { site, get } = await setUp({ '*': reply(403) });
  const answers = await Promise.all(Array.from({ length: 60 }, (_, index) => get(`/${index}`)));
  expect([answers[49], answers[59]]).toEqual([403, 'host_refuses']);
  expect(site.paths().length).toBeLessThan(60);
});
