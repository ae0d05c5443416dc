// Back-offs take up to a minute, which these tests skip by moving the database's clock.
import { expect, onTestFinished, test } from 'vitest';
import { anyDatabase } from './support/databases.ts';
import { startEngine } from './support/engine.ts';
import { inTurn, markup, page, reply, serveSite, type Route } from './support/site.ts';

const paths = (count: number) => Array.from({ length: count }, (_, index) => `/${index}`);

async function engineWithClock() {
  const engine = await startEngine(await anyDatabase(), { movableClock: true });
  onTestFinished(() => engine.stop());
  return { ...engine, clock: engine.clock! };
}

test('retries behind the fresh work, never takes a cut body as whole, and keeps the last retry for the end', async () => {
  const engine = await engineWithClock();
  const cut: Route = (response, request) =>
    response.writeHead(200, { 'content-length': 999 }).write('<title>cut', () => request.socket.destroy());
  const site = await serveSite({
    '/': page('', '/cut', '/broken', '/missing', '/a'),
    '/cut': inTurn(cut, page('whole')),
    '/broken': reply(500),
    '/a': page('a', '/b'),
    '/b': page('b'),
  });
  let answer = () => {};
  const mayAnswer = new Promise<void>((resolve) => (answer = resolve));
  const slow = await serveSite({
    '/': (response) => mayAnswer.then(() => response.end(markup('', '/a'))),
    '/a': page(''),
  });
  const crawl = await engine.start([site.seed, slow.seed], { retries: 2, timeout: 120_000 });
  await expect.poll(() => site.paths().filter((path) => path === '/broken')).toHaveLength(2);

  // The last retry's back-off is over, and the scheduler has had the rounds of a whole crawl to offer it.
  await engine.clock.advance(5000);
  await engine.crawl((await serveSite({ '/': page('', '/a'), '/a': page('') })).seed);
  answer();

  expect(await (await crawl.finish()).outcomes(site.origin)).toMatchObject({
    '/cut': 'whole',
    '/broken': 'http_500',
    '/missing': 'http_404',
  });
  expect(site.paths().slice(0, 5)).toEqual(['/', '/cut', '/broken', '/missing', '/a']);
  expect((await crawl.why(`${site.origin}/broken`)).sentence).toMatch(/after 3 attempts/);
  expect(site.requests.at(-1)!.at).toBeGreaterThan(slow.requests.at(-1)!.at);
});

test('keeps the URLs of a host that hangs, and opens the circuit breaker of one that only refuses', async () => {
  const engine = await engineWithClock();
  const dead = await serveSite({
    '/robots.txt': inTurn(reply(404), () => {}),
    '/': inTurn(page('', ...paths(200)), () => {}),
    '*': () => {},
  });
  const refusing = await serveSite({ '*': reply(403) });
  const crawl = await engine.start([dead.seed, ...paths(200).map((path) => refusing.origin + path)], {
    timeout: 1500,
    outageWait: 1000,
    connectionsPerHost: 2,
  });
  await expect.poll(() => engine.clock.skipIdleTime().then(crawl.current)).not.toHaveProperty('state', 'running');
  const { setAside, counts } = await (await crawl.finish()).status();
  expect(setAside.map(({ code }) => code).sort()).toEqual(['host_refuses', 'site_away']);
  expect(counts.queued).toBe(200);
  expect(dead.paths().length).toBeLessThan(25);
  expect(refusing.paths().length).toBeLessThan(55);
});
