import { LANE } from '@crawlfleet/rules';
import { HttpClient } from '@crawlfleet/http';
import { DEFAULT_SETTINGS, noMeter } from '@crawlfleet/model';
import { NetworkWatch } from '@crawlfleet/session';
import { urlPattern } from '@crawlfleet/url';
import { expect, onTestFinished, test } from 'vitest';
import { batchOf } from '../../../test/support/batches.ts';
import { TestClock } from '../../../test/support/clocks.ts';
import { inTurn, markup, page, redirect, reply, serveSite, text, type Route } from '../../../test/support/site.ts';
import { Lease, momentOn } from './lease.ts';
import { Visit } from './visit.ts';

const HOUR_MS = 3_600_000;
const paths = (count: number) => Array.from({ length: count }, (_, index) => `/${index}`);

/** A real site and a real client, on a test's clock. Like the database, it hands each visit the origin's last state. */
async function setUp(routes: Record<string, Route>, given = {}) {
  const [site, clock, client] = [await serveSite(routes), new TestClock(), new HttpClient({ env: {} })];
  onTestFinished(() => client.close());
  const [stopping, aborting] = [new AbortController(), new AbortController()];
  const settings = { ...DEFAULT_SETTINGS, delay: 0, ...given };
  const tools = {
    client,
    clock,
    network: new NetworkWatch(clock, stopping.signal, () => {}),
    meter: noMeter,
    stopping: stopping.signal,
    aborting: aborting.signal,
    inSlot: (_settings, request) => request(),
  };
  const times: number[] = [];
  site.server.prependListener('request', () => times.push(clock.monotonic()));
  const origins = {};

  async function visit(urlPaths: string[], { attempts = 0, renew = async () => true, ...changes } = {}) {
    const urls = urlPaths.map((path) => site.origin + path);
    const batch = batchOf(urls, { now: clock.wall(), origins, ...changes });
    for (const url of batch.urls) url.attempts = attempts;
    const lease = new Lease(batch, settings, { ...tools, renewLease: renew }, momentOn(clock));
    const { release, captures } = await new Visit(lease).run();
    Object.assign(origins, release.origins);
    const results = release.outcomes.map(({ urlId, state, problem }) => [urlPaths[urlId], problem?.code ?? state]);
    return { ...release, captures, results: Object.fromEntries(results) };
  }
  return { site, clock, times, stopping, aborting, visit };
}

test('reads robots.txt first, settles each URL, and keeps pages, redirects and errors', async () => {
  const { site, visit } = await setUp({
    '/robots.txt': text('User-agent: *\nDisallow: /private'),
    '/': page('home'),
    '/moved': redirect('/'),
    '/a.pdf': text('%PDF', 'application/pdf'),
  });
  const { results, captures, retries } = await visit(['/', '/private', '/moved', '/a.pdf', '/missing']);
  expect(results).toEqual({
    '/': 'done',
    '/private': 'robots_disallowed',
    '/moved': 'redirected',
    '/a.pdf': 'skipped',
    '/missing': 'http_404',
  });
  expect(site.requests.map(({ path }) => path)).toEqual(['/robots.txt', '/', '/moved', '/a.pdf', '/missing']);
  expect([...captures.values()].map(({ status, body }) => [status, Buffer.from(body).toString()])).toEqual([
    [200, '<title>home</title>'],
    [302, ''],
    [404, ''],
  ]);
  expect(retries).toEqual([]);
});

test('keeps the delay after robots.txt too, and leaves what the time slice has no room for', async () => {
  const { times, visit } = await setUp({ '*': page('') }, { delay: 600 });
  const { results, readyAt, batchSize } = await visit(paths(16));
  expect([times, readyAt]).toEqual([[0, 600, 1200, 1800], 2400]);
  expect([Object.keys(results), batchSize]).toEqual([paths(3), 5]);
});

test('asks for a larger batch when it got through this one', async () => {
  const { visit } = await setUp({ '*': page('') });
  expect((await visit(paths(16))).batchSize).toBe(32);
});

test('reads robots.txt again after a day, and keeps its copy while the file is unreachable', async () => {
  const { site, clock, visit } = await setUp({
    '/robots.txt': inTurn(text('User-agent: *\nDisallow: /'), reply(500), reply(404)),
    '/': page(''),
  });
  const after = async (hours: number) => {
    clock.advance(hours * HOUR_MS);
    return [(await visit(['/'])).results['/'], site.requests.length - site.paths().length];
  };
  expect([await after(0), await after(23), await after(1), await after(1)]).toEqual([
    ['robots_disallowed', 1],
    ['robots_disallowed', 1],
    ['robots_disallowed', 2],
    ['done', 3],
  ]);
});

test('postpones URLs, at the cost of no attempt, while it has no robots.txt', async () => {
  const { site, clock, visit } = await setUp({ '/robots.txt': reply(500), '/': page('') });
  expect(await visit(['/'])).toMatchObject({ outcomes: [], retries: [{ attempts: 0, dueAt: clock.wall() + 1000 }] });
  expect(site.paths()).toEqual([]);
});

test("extends its lease to follow robots.txt's redirects, and stops if the lease is lost", async () => {
  const routes = { '/robots.txt': redirect('/rules'), '/rules': text('User-agent: *\nDisallow: /') };
  const [kept, lost] = [await setUp(routes, { delay: HOUR_MS }), await setUp(routes, { delay: HOUR_MS })];
  expect((await kept.visit(['/'])).results).toEqual({ '/': 'robots_disallowed' });
  expect(kept.times).toEqual([0, HOUR_MS]);
  expect(await lost.visit(['/'], { renew: async () => false })).toMatchObject({ outcomes: [], retries: [] });
  expect(lost.times).toEqual([0]);
});

test('backs off longer after each failure, parks the last retry, and then gives up', async () => {
  const { clock, visit } = await setUp({ '/': reply(500) }, { retries: 3 });
  for (const [attempts, waitMs] of [1000, 4000, 16_000].entries()) {
    expect((await visit(['/'], { attempts })).retries).toMatchObject([
      { attempts: attempts + 1, dueAt: clock.wall() + waitMs, lane: attempts === 2 ? LANE.parked : LANE.retry },
    ]);
  }
  expect(await visit(['/'], { attempts: 3 })).toMatchObject({
    retries: [],
    outcomes: [{ state: 'failed', attempts: 4 }],
  });
});

test('ends the batch at a 429, and pauses the host for its Retry-After', async () => {
  const { site, visit } = await setUp({ '/1': reply(429, { 'retry-after': '90' }), '*': page('') });
  expect(await visit(paths(3))).toMatchObject({ results: { '/0': 'done' }, retries: [{ urlId: 1 }], readyAt: 90_000 });
  expect(site.paths()).toEqual(['/0', '/1']);
});

test("notes a redirect's Retry-After for its target, and pauses the host only for a waiting room", async () => {
  const after = (wait, headers = {}) => redirect('/target', { 'retry-after': wait, ...headers });
  const room = after('30', { 'set-cookie': 'place=1' });
  const { clock, visit } = await setUp({ '/0': after('60'), '/1': after('3600'), '/2': page(''), '/room': room });
  expect(await visit(paths(3))).toMatchObject({
    results: { '/0': 'redirected', '/1': 'http_302', '/2': 'done' },
    outcomes: [{ followAt: clock.wall() + 60_000 }, { state: 'failed' }, {}],
    readyAt: 0,
    closedUntil: null,
  });
  expect((await visit(['/room'])).readyAt).toBe(30_000);
});

test("waits for the Retry-After of robots.txt's redirect, unless it is too long", async () => {
  const routes = (wait) => ({ '/robots.txt': redirect('/rules', { 'retry-after': wait }), '*': page('') });
  const [short, long] = [await setUp(routes('60')), await setUp(routes('3600'))];
  await short.visit(['/']);
  expect(short.times).toEqual([0, 60_000]);
  expect((await long.visit(['/'])).retries[0].error).toContain('Retry-After');
  expect(long.times).toEqual([0]);
});

test('sends nothing for a banned host, a closed host or a trap', async () => {
  const { site, clock, visit } = await setUp({ '*': page('') });
  const resultWith = async (changes: object) => (await visit(['/day/1'], changes)).results['/day/1'];
  expect(await resultWith({ banned: true })).toBe('banned');
  expect(await resultWith({ closedUntil: clock.wall() + HOUR_MS })).toBe('host_closed');
  const viaTrap = urlPattern(`${site.origin}/day/2`);
  const urls = batchOf([`${site.origin}/day/1`]).urls.map((url) => ({ ...url, viaTrap }));
  expect(await resultWith({ traps: [viaTrap], urls })).toBe('trap');
  expect(site.requests).toEqual([]);
});

test('opens the circuit breaker after 50 refusals, and tries the host again an hour later', async () => {
  const { site, clock, visit } = await setUp({ '/open': page(''), '*': reply(403) });
  expect((await visit(paths(52))).results).toMatchObject({ '/49': 'http_403', '/50': 'host_refuses' });
  expect((await visit(['/open'])).results).toEqual({ '/open': 'host_refuses' });
  clock.advance(HOUR_MS);
  expect((await visit(['/open'])).results).toEqual({ '/open': 'done' });
  expect(site.paths()).toEqual([...paths(50), '/open']);
});

test('probes an origin that has gone away at growing intervals, and gives its URLs their attempts back', async () => {
  const { site, clock, visit } = await setUp({ '*': page('') });
  await visit(['/']);
  site.close();
  const first = await visit(paths(9), { attempts: 1 });
  expect([first.outcomes, new Set(first.retries.map(({ attempts }) => attempts))]).toEqual([[], new Set([1])]);
  const waits = [first.stall!.probeAt - clock.wall()];
  while (waits.length < 5) {
    clock.advance(waits.at(-1)!);
    const { stall, requests } = await visit(paths(9));
    expect(requests.unanswered).toBe(1);
    waits.push(stall!.probeAt - clock.wall());
  }
  expect(waits).toEqual([1000, 1000, 1000, 1500, 2250]);
});

test('opens the circuit breaker of an origin that has never answered, where robots.txt is not waited for', async () => {
  const { site, visit } = await setUp({}, { ignoreRobots: ['dead.localhost'] });
  const urls = batchOf(paths(9).map((path) => site.origin.replace(site.host, 'dead.localhost') + path)).urls;
  site.close();
  await visit(paths(9), { host: 'dead.localhost', urls });
  expect((await visit(paths(9), { host: 'dead.localhost', urls })).results['/8']).toBe('host_unreachable');
});

test('starts no request once the machine has slept through the lease', async () => {
  const { site, clock, visit } = await setUp({ '*': page('') });
  site.routes['/1'] = (response) => {
    clock.suspend(HOUR_MS);
    response.end(markup(''));
  };
  expect(await visit(paths(4))).toMatchObject({ retries: [], outcomes: [{ urlId: 0 }, { urlId: 1 }] });
  expect(site.paths()).toEqual(['/0', '/1']);
});

test('finishes the request in flight when it is stopped, and spends no attempt when it is aborted', async () => {
  const [stopped, aborted] = [await setUp({ '*': page('') }), await setUp({ '*': page('') })];
  stopped.site.routes['/0'] = (response) => {
    stopped.stopping.abort();
    response.end(markup(''));
  };
  aborted.site.routes['/0'] = () => aborted.aborting.abort();
  expect((await stopped.visit(paths(2))).results).toEqual({ '/0': 'done' });
  expect(await aborted.visit(paths(2))).toMatchObject({ outcomes: [], retries: [] });
  expect([stopped.site.paths(), aborted.site.paths()]).toEqual([['/0'], ['/0']]);
});

test('ends the batch once it holds 4 MB', async () => {
  const { visit } = await setUp({ '*': text('x'.repeat(2 << 20)) });
  expect((await visit(paths(3))).results).toEqual({ '/0': 'done', '/1': 'done' });
});

test("hands a host's cookies from one visit to the next", async () => {
  const { site, visit } = await setUp({ '/0': text('', 'text/html', { 'set-cookie': 'id=1' }), '/1': page('') });
  const { cookies } = await visit(['/0']);
  await visit(['/1'], { cookies });
  expect(site.requests.at(-1)!.headers.cookie).toBe('id=1');
});
