import path from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { commandLine } from '../support/cli.ts';
import { quickCommandLine, sharedServers } from '../support/fleet.ts';
import { serveReceiver } from '../support/receiver.ts';
import { inTurn, page, redirect, reply, serveSite, text } from '../support/site.ts';

async function serveJobs(flags = ['--allow-private'], cli?: ReturnType<typeof commandLine>) {
  const { url, stop } = await (cli ?? (await quickCommandLine())).serve('serve', ...flags);
  async function ask(route: string, body?: object, method = body ? 'POST' : 'GET') {
    const json = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    const response = await fetch(new URL(route, url), { method, ...json });
    return { http: response.status, ...JSON.parse(await response.text()) };
  }
  /** Follows `next` from the start, while the job runs. */
  async function run(route: string, body: object) {
    const job = await ask(route, body);
    expect(job).toMatchObject({ success: true });
    const data = [];
    for (let next = `${job.url}?limit=2`; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
      const answer = await ask(next);
      expect(answer.data.length).toBeLessThanOrEqual(2);
      data.push(...answer.data);
      const sources = data.map(({ metadata }) => String(metadata.sourceURL)).toSorted();
      if (!(next = answer.next)) return { ...job, ...answer, data, sources, ...(await ask(`${job.url}/errors`)) };
    }
  }
  return { url, ask, run, stop };
}

test('a crawl gives each page once, within its paths and limit, and tells its webhook', async () => {
  const site = await serveSite({
    '/docs/': page('Docs', 'a?to=/private', 'b', 'private', 'gone', '/shop'),
    '/docs/gone': reply(404),
    '/docs/sitemap.xml': reply(404),
    '/sitemap.xml': (response, request, visit) =>
      text(`<urlset><url><loc>${site.origin}/docs/c</loc></url></urlset>`, 'text/xml')(response, request, visit),
    '*': page('Other'),
  });
  const receiver = await serveReceiver(inTurn(reply(503), reply(204)));
  const { run } = await serveJobs();
  const request = { url: `${site.origin}/docs/`, excludePaths: ['/private$'], delay: 0.001 };
  const webhook = { url: receiver.url, headers: { 'X-Key': 'env:HOME' }, metadata: { mine: '1' } };
  const [job, limited, wider] = await Promise.all([
    run('/v2/crawl', { ...request, webhook }),
    run('/v2/crawl', { ...request, url: `${request.url}*`, limit: 4, scrapeOptions: { zeroDataRetention: false } }),
    run('/v2/crawl', { ...request, allowSubdomains: true, includePaths: ['^/docs/[ac]$', '^/shop'] }),
  ]);
  const urls = (...names: string[]) => names.map((name) => `${site.origin}/docs/${name}`);
  expect(job).toMatchObject({ status: 'completed', total: 4, sources: urls('', 'a?to=/private', 'b', 'c') });
  expect(job.errors).toMatchObject([{ url: urls('gone')[0], code: 'http_404' }]);
  expect(Date.parse(job.expiresAt) - Date.now()).toBeGreaterThan(23 * 3_600_000);
  expect(limited.sources).toEqual(job.sources);
  expect(wider.sources).toEqual(urls('', 'a?to=/private', 'c'));

  await expect.poll(() => receiver.types().at(-1), { timeout: 20_000 }).toBe('crawl.completed');
  expect(receiver.types().slice(0, -1)).toEqual(['crawl.started', 'crawl.started', ...Array(5).fill('crawl.page')]);
  expect(receiver.posts.filter(({ success }) => success).flatMap(({ data }) => data)).toEqual(job.data);
  expect(receiver.posts.at(-1)).toMatchObject({ headers: { 'x-key': 'env:HOME' }, metadata: { mine: '1' } });
});

test('a batch answers for every URL as it was asked for', async () => {
  const site = await serveSite({
    '/robots.txt': text('User-agent: *\nDisallow: /no', 'text/plain'),
    '/old': redirect('/a'),
    '/loop': redirect('/loop'),
    '/gone': reply(404),
    '*': page('Page', '/linked'),
  });
  const { ask, run } = await serveJobs();
  const urls = (...paths: string[]) => paths.map((at) => site.origin + at);
  const good = urls('/a', '/a#top', '/gone', '/old');
  const job = await run('/v2/batch/scrape', { urls: [...good, ...urls('/loop', '/no'), 'file:///etc/hosts'] });
  expect(job).toMatchObject({ sources: good, invalidURLs: ['file:///etc/hosts'], robotsBlocked: urls('/no') });
  expect(job.errors.map(({ url }) => url).toSorted()).toEqual(urls('/loop', '/no'));
  expect((await ask(job.url, undefined, 'DELETE')).http).toBe(409);
  expect((await ask('/v2/crawl', { url: site.seed, excludePaths: ['^/$'] })).error).toMatch(/^excludePaths/);

  const slow = await ask('/v2/crawl', { url: site.seed, delay: 20 });
  expect(await ask(slow.url, undefined, 'DELETE')).toMatchObject({ status: 'cancelled' });
  expect(await ask(slow.url)).toMatchObject({ status: 'cancelled' });
  await ask('/api/crawls', { name: crypto.randomUUID(), seeds: [site.seed] }).then(async ({ name }) =>
    expect((await ask(`/v2/crawl/${name}`)).http).toBe(404),
  );
});

test('an idempotency key starts one job, whose empty pages are slow to come', async () => {
  const site = await serveSite({ '/': () => {} });
  const { url, ask } = await serveJobs();
  const headers = { 'content-type': 'application/json', 'x-idempotency-key': 'order-1042' };
  const start = () => fetch(`${url}/v2/batch/scrape`, { method: 'POST', headers, body: `{"urls":["${site.seed}"]}` });
  const job = JSON.parse(await (await start()).text());
  expect((await start()).status).toBe(409);

  const { next } = await ask(job.url);
  const startedAt = performance.now();
  expect(await ask(next)).toMatchObject({ status: 'scraping', data: [], next });
  expect(performance.now() - startedAt).toBeGreaterThan(400);
});

test('external links are followed only where the depth keeps them to one hop', async () => {
  const other = await serveSite({ '*': page('Other', '/further') });
  const linked = `${other.origin}/linked`;
  const site = await serveSite({ '/': page('Home', linked) });
  const { ask, run } = await serveJobs();
  const request = { url: site.seed, allowExternalLinks: true, sitemap: 'skip' };
  expect(await ask('/v2/crawl', request)).toMatchObject({ http: 400, error: expect.stringMatching(/^allowExternal/) });
  expect((await run('/v2/crawl', { ...request, maxDiscoveryDepth: 1 })).sources).toEqual(
    [site.seed, linked].toSorted(),
  );
});

test('a server with Redis runs maps and jobs itself until a fleet comes', async () => {
  const site = await serveSite({ '/': page('Home', '/a'), '/a': page('A') });
  const { cli } = await sharedServers();
  const { ask, run } = await serveJobs(undefined, cli);
  const roles = async () =>
    (await ask('/api/fleet')).workers.flatMap((each: { alive: boolean; role: string }) =>
      each.alive ? each.role : [],
    );
  expect(await roles()).toEqual([]);
  expect((await ask('/v2/map', { url: site.seed, timeout: 30_000 })).links).toHaveLength(2);
  expect((await run('/v2/crawl', { url: site.seed })).sources).toEqual([site.seed, `${site.origin}/a`]);
  cli.start('scheduler');
  await expect.poll(roles, { timeout: 20_000 }).toEqual(['scheduler']);
});

test('refuses what it lacks, and what the caller may not reach', async () => {
  const site = await serveSite({});
  const { ask } = await serveJobs([]);
  const refusals = [
    [{ prompt: 'Blog posts' }, /prompt/],
    [{ sitemap: 'only' }, /sitemap/],
    [{}, /private/],
  ] as const;
  for (const [options, error] of refusals)
    expect(await ask('/v2/crawl', { url: site.seed, ...options })).toMatchObject({
      http: 400,
      error: expect.stringMatching(error),
    });
  expect((await ask('/v2/batch/scrape', { urls: [site.seed] })).error).toMatch(/private/);
});

test('a job outlasts its server, fails if it pauses by itself, and goes a day after its end', async () => {
  const site = await serveSite({ '/': page('Home', '/a'), '/a': page('A', '/b'), '*': page('B') });
  const receiver = await serveReceiver();
  const cli = commandLine();
  const first = await serveJobs(undefined, cli);
  const batch = { urls: [site.seed], formats: ['links'] };
  const [kept, old] = [await first.run('/v2/batch/scrape', batch), await first.run('/v2/batch/scrape', batch)];
  const webhook = { url: receiver.url, events: ['failed'] };
  const paused = await first.ask('/v2/crawl', { url: site.seed, delay: 1, webhook });
  await first.ask(`/api/crawls/crawl-${paused.id}`, { maxStorage: '1B' }, 'PATCH');
  await expect.poll(() => receiver.types(), { timeout: 20_000 }).toEqual(['crawl.failed']);
  expect(await first.ask(paused.url)).toMatchObject({ status: 'failed', error: expect.stringMatching(/max-storage/) });
  await first.stop('SIGTERM');

  const database = await openDatabase({
    dataDir: path.join(cli.folder, 'crawlfleet-data'),
    create: false,
    log: silentLog,
  });
  await database.query(`UPDATE crawls SET ended_at = now() - interval '25 h' WHERE name = $1`, [`batch-${old.id}`]);
  await database.query(`UPDATE jobs SET stopped_at = now() - interval '25 h' WHERE id = $1`, [paused.id]);
  await database.close();

  const { ask } = await serveJobs(undefined, cli);
  for (const { id } of [old, paused])
    await expect.poll(async () => (await ask(`/v2/crawl/${id}`)).http, { timeout: 20_000 }).toBe(404);
  expect((await ask(`/v2/batch/scrape/${kept.id}`)).data).toEqual([
    { links: [`${site.origin}/a`], metadata: kept.data[0].metadata },
  ]);
});
