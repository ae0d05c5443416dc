import { HttpClient } from '@crawlfleet/http';
import { DEFAULT_SETTINGS, noMeter } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../../../test/support/certificates.mjs';
import { TestClock } from '../../../test/support/clocks.ts';
import { serveProxy } from '../../../test/support/proxy.ts';
import { scratchFolder } from '../../../test/support/scratch.ts';
import { inTurn, newHost, page, reply, serveSite } from '../../../test/support/site.ts';
import { HostSession } from './host-session.ts';
import { ProxyPool } from './proxy-pool.ts';

/** `own` is the proxy of the site's host, and `other` the next. */
async function setUp(routes, isSecure = false) {
  const [host, clock, client] = [newHost(), new TestClock(), new HttpClient({ env: {} })];
  onTestFinished(() => client.close());
  const tls = isSecure ? makeCertificate(scratchFolder(), 'site', { hosts: [host] }) : undefined;
  const site = await serveSite(routes, { host, tls });
  const proxies = [await serveProxy(), await serveProxy()];
  const proxy = proxies.map(({ url }) => url);
  const settings = { ...DEFAULT_SETTINGS, delay: 0, timeout: 1000, insecure: [host], proxy };
  const { signal } = new AbortController();
  const tools = { client, clock, meter: noMeter, stopping: signal, aborting: signal, inSlot: (_, send) => send() };
  const known = { banned: false, closedUntil: null, cookies: null, domainCookies: {}, origins: {} };
  const session = new HostSession(
    { ...known, host, trusted: true, seedOrigins: [], now: clock.wall() },
    settings,
    tools,
  );
  const { position } = (await session.proxies!.choose(host))!;
  const send = (path: string, more = {}) =>
    session.send({ url: site.origin + path, maxSize: 1000, wantsBody: () => true, ...more });
  const get = async (path: string, more = {}) => {
    const result = await send(path, more);
    return 'failure' in result ? result.failure.code : result.capture.status;
  };
  const dead = () => session.proxies!.takeNews().flatMap(({ name, problem }) => (problem ? name : []));
  return { site, clock, session, send, get, dead, own: proxies[position], other: proxies[1 - position] };
}

const poolOf = (proxy: string[]) =>
  ProxyPool.for({ ...DEFAULT_SETTINGS, proxy }, { checkProxy: async () => null }, new TestClock())!;

test('shares hosts out evenly and in any order alike, and a death moves only its own', async () => {
  const urls = [1, 2, 3, 4].map((index) => `http://proxy${index}.test:3128/`);
  const hosts = Array.from({ length: 2000 }, (_, index) => `site${index}.test`);
  const choices = (pool: ProxyPool) => Promise.all(hosts.map(async (host) => (await pool.choose(host))!.name));
  const pool = poolOf(urls);
  const before = await choices(pool);
  expect(await choices(poolOf(urls.toReversed()))).toEqual(before);
  for (const url of urls) expect(before.filter((name) => name === url).length).toBeGreaterThan(430);
  await pool.isToBlameFor((await pool.choose(hosts[0]))!, {
    kind: 'unreachable',
    code: 'proxy_unreachable',
    message: '',
  });
  const after = await choices(pool);
  expect(after.map((name, index) => name !== before[index])).toEqual(before.map((name) => name === before[0]));
});

const FAULTS = ['refuses', 'hangs up', 'is silent', 'wants a password', 'speaks no HTTP'] as const;

test.for([
  ...FAULTS.map((fault) => [fault, false] as const),
  ['hangs up', true] as const,
  ['wants a password', true] as const,
])('leaves a proxy that %s (HTTPS: %s), and returns once it works', async ([fault, isSecure]) => {
  const { site, clock, session, get, dead, own, other } = await setUp({ '*': page('in') }, isSecure);
  await own.set(fault);
  expect(await get('/a')).toBe(200);
  expect(site.requests.map(({ path }) => path)).toEqual(['/robots.txt', '/a']);
  expect([dead(), [...other.hosts], session.counts.unanswered]).toEqual([[own.name], [site.host], 0]);
  await own.set(null);
  await clock.sleep(1000);
  await expect.poll(async () => (await get('/b'), own.hosts.size)).toBe(1);
  expect(dead()).toEqual([]);
});

test.each([
  ['a 403', reply(403), 403],
  ['a 429', reply(429), 429],
  ['a challenge', reply(403, { 'cf-mitigated': 'challenge' }), 403],
  ['a 407 of its own', reply(407), 'proxy_or_site_auth'],
  ['a 502', reply(502), 502],
  ['a hang-up', (_, { socket }) => socket.destroy(), 'connection_reset'],
  ['silence', () => {}, 'response_timeout'],
])('keeps its proxy when the site answers with %s', async (_, route, outcome) => {
  const { get, dead, other } = await setUp({ '/a': route, '/b': page('in') });
  expect([await get('/a'), await get('/b')]).toEqual([outcome, 200]);
  expect([dead(), other.hosts.size]).toEqual([[], 0]);
});

test.each([
  ['a bare 407', reply(407)],
  ["Tinyproxy's 401", reply(401, { 'www-authenticate': 'Basic realm="Tinyproxy"' })],
])('takes %s for a wrong password, from a proxy that has never worked', async (_, route) => {
  const { get, dead, own } = await setUp({ '/robots.txt': inTurn(route, reply(404)), '/': page('in') });
  expect([await get('/'), dead()]).toEqual([200, [own.name]]);
});

test('keeps a proxy that reports a site as down', async () => {
  const { site, get, dead, other } = await setUp({}, true);
  site.close();
  expect(await get('/')).toBe('proxy_tunnel_failed');
  expect([dead(), other.hosts.size]).toEqual([[], 0]);
});

test('sends a POST through another proxy only if it cannot have reached the site', async () => {
  const post = { fromPage: { method: 'POST', headers: [] } };
  const { site, clock, get, own } = await setUp({ '/a': page('in'), '/cut': () => own.set('refuses') });
  await get('/a');
  expect(await get('/cut', post)).toBe('connection_reset');
  await own.set('wants a password');
  await clock.sleep(1000);
  for (let count = 0; count < 3; count++) expect(await get('/a', post)).toBe(200);
  expect(site.paths()).toEqual(['/a', '/cut', '/a', '/a', '/a']);
});

test('sends nothing while every proxy is dead, and says so', async () => {
  const { site, send, own, other } = await setUp({ '*': page('in') });
  await Promise.all([own.set('refuses'), other.set('wants a password')]);
  const message = expect.stringMatching(/^Every proxy is dead\. http:\/\/\*\*\*@/);
  expect(await send('/')).toMatchObject({ failure: { kind: 'aborted', message } });
  expect(site.requests).toEqual([]);
});
