import { once } from 'node:events';
import http from 'node:http';
import { expect, test } from 'vitest';
import { quickCommandLine, sharedServers } from './support/fleet.ts';
import { hasServers } from './support/servers.ts';
import { inTurn, page, reply, serveSite } from './support/site.ts';

function clientOf(url: string) {
  return async (line: string, body?: unknown, headers = {}) => {
    const [method, path] = line.split(' ');
    const json = body === undefined ? {} : { 'content-type': 'application/json' };
    const request = http
      .request(url + path, { method, headers: { ...json, ...headers } })
      .end(typeof body === 'string' ? body : JSON.stringify(body));
    const [response] = await once(request, 'response');
    const text = Buffer.concat(await response.toArray()).toString();
    return {
      status: response.statusCode,
      headers: response.headers,
      text,
      body: response.headers['content-type']?.startsWith('application/json') ? JSON.parse(text || 'null') : null,
    };
  };
}

test('does to a crawl whatever the command line does', async () => {
  const site = await serveSite({
    '/': page('<b>图书馆</b>', '/a', '/flaky'),
    '/flaky': inTurn(reply(500), page('mended')),
    '*': page('图书 a'),
  });
  const cli = await quickCommandLine();
  const ask = clientOf((await cli.serve('serve', '--allow-private')).url);
  const finished = (done: number) =>
    expect
      .poll(async () => (await ask('GET /api/crawls/c')).body)
      .toMatchObject({ state: 'finished', counts: { done } });

  expect(await ask('POST /api/crawls', { name: 'c', seeds: [site.seed], delay: '10ms', retries: 0 })).toMatchObject({
    status: 201,
    body: { name: 'c' },
  });
  await finished(2);
  expect(Object.keys(await cli.status('c'))).toEqual(Object.keys((await ask('GET /api/crawls/c')).body));
  expect((await ask('GET /api/crawls/c/pages?code=http_500')).body.results).toMatchObject([
    { url: `${site.origin}/flaky` },
  ]);
  expect((await ask('GET /api/crawls/c/hosts')).body).toMatchObject({ hosts: [{ host: site.host }], next: null });
  expect((await ask(`GET /api/crawls/c/hosts?host=${site.host}`)).body.error.field).toBe('host');
  expect((await ask('POST /api/crawls/c/retry')).body.retried).toBe(1);
  await finished(3);
  expect((await ask('POST /api/crawls/c/pause')).status).toBe(409);
  expect((await ask('PATCH /api/crawls/c', { maxDepth: 5 })).body).toMatchObject({
    changed: ['maxDepth'],
    settings: { maxDepth: 5, delay: '10ms' },
  });
  await ask(`PUT /api/bans/${site.host}?crawl=c`);
  await ask('POST /api/crawls/c/seeds', { seeds: [`${site.origin}/new`] });
  await expect.poll(async () => (await ask(`GET /api/crawls/c/why?url=${site.origin}/new`)).body.code).toBe('banned');
  await ask(`DELETE /api/bans/${site.host}`);
  await finished(4);
  await ask('POST /api/crawls/c/recrawl');
  await finished(4);
  await ask('POST /api/crawls/c/reparse', { extract: 'to=a@href' });
  await expect
    .poll(async () => (await ask(`GET /api/crawls/c/page?url=${site.seed}`)).body.row.fields?.to)
    .toHaveLength(2);

  const query = `/api/search?q=${encodeURIComponent('圖書')}&limit=1`;
  const first = (await ask(`GET ${query}`)).body;
  expect([first, (await ask(`GET ${query}&cursor=${first.next}`)).body]).toMatchObject([
    { results: [{ title: '<b>图书馆</b>' }] },
    { results: [{ title: '图书 a' }], next: null },
  ]);
  expect(await ask(`GET /api/crawls/c/bytes?url=${site.seed}`)).toMatchObject({
    text: expect.stringContaining('<title><b>'),
    headers: {
      'content-type': 'application/octet-stream',
      'content-disposition': expect.stringMatching(/^attachment/),
    },
  });
  expect((await ask('GET /api/crawls/c/export?format=csv&columns=change')).text).toBe(
    `\ufeffchange\r\n${'unchanged\r\n'.repeat(4)}`,
  );
  expect((await ask('GET /metrics')).text).toContain('crawlfleet_urls{state="done"} 4');
  expect(Object.keys((await ask('GET /api/openapi.json')).body.paths['/api/crawls/{name}']).sort()).toEqual([
    'delete',
    'get',
    'patch',
  ]);
  expect((await ask('DELETE /api/crawls/c')).status).toBe(204);
  expect((await ask('GET /api/crawls/c')).status).toBe(404);
});

test('names the field of bad input, and refuses private addresses and other sites', async () => {
  const site = await serveSite({ '/': page('private') });
  const { url } = await (await quickCommandLine()).serve('serve');
  const ask = clientOf(url);
  const seeds = [site.seed];
  const faults = {
    seeds: { seeds },
    delay: { seeds, delay: 5 },
    maxPage: { seeds, maxPage: 1 },
    name: { seeds, name: 'a/b' },
    body: '{"seeds":',
  };
  for (const [field, body] of Object.entries(faults))
    expect(await ask('POST /api/crawls', body)).toMatchObject({ status: 400, body: { error: { field } } });
  for (const [field, value] of Object.entries({ allowPrivate: true, allowAddress: '10.0.0.0/8', proxy: site.origin })) {
    expect((await ask('POST /api/crawls', { seeds: ['example.test'], [field]: value })).body.error).toMatchObject({
      field,
      code: 'private_address',
    });
  }
  expect((await ask('POST /api/crawls', '{}', { 'content-length': 11_000_000 })).status).toBe(413);
  expect((await ask('GET /api/search?q=a&limit=0')).body.error.field).toBe('limit');
  expect((await ask(`GET /api/search?q=${'a'.repeat(501)}`)).body.error.field).toBe('q');
  expect((await ask('GET /api/search?q=a%00&cursor=x')).body.error.field).toBe('cursor');

  for (const headers of [
    { host: 'rebound.test' },
    { origin: 'http://other.test' },
    { origin: site.origin },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
  ]) {
    for (const line of ['GET /api/crawls', 'PUT /api/bans/example.test'])
      expect((await ask(line, undefined, headers)).status).toBe(403);
  }
  expect(await ask('GET /', undefined, { origin: url })).toMatchObject({
    status: 200,
    headers: { 'content-security-policy': expect.stringContaining("default-src 'none'") },
  });
  expect([(await ask('GET /api/crawls')).body.crawls, site.requests]).toEqual([[], []]);
});

test.skipIf(!hasServers)(
  'a token covers every route of the API but /healthz, and the pages and Bull Board',
  async () => {
    const { cli } = await sharedServers();
    const ask = clientOf((await cli.serve('serve', '--token', 's3cret')).url);
    const { paths } = (await ask('GET /api/openapi.json', undefined, { authorization: 'Bearer s3cret' })).body;
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/{\w+}/g, 'absent.localhost')}`),
    );
    expect(routes).toContain('POST /api/crawls/absent.localhost/retry');
    const notRefused = async (headers: object) => {
      const answers = await Promise.all(routes.map((route) => ask(route, undefined, headers)));
      return routes.filter((_, index) => answers[index].status !== 401);
    };
    expect(await notRefused({})).toEqual(['GET /healthz']);
    expect(await notRefused({ authorization: 'Bearer wrong' })).toEqual(['GET /healthz']);
    expect(await notRefused({ authorization: 'Bearer s3cret' })).toEqual(routes);

    // The pages and Bull Board are not in that document.
    const statusWith = (headers: object) =>
      Promise.all(
        ['/healthz', '/', '/search', '/metrics', '/api/openapi.json', '/queues', '/queues/api/queues'].map(
          async (path) => (await ask(`GET ${path}`, undefined, headers)).status,
        ),
      );
    expect(await statusWith({ authorization: 'Bearer wrong' })).toEqual([200, 401, 401, 401, 401, 401, 401]);
    expect(new Set(await statusWith({ authorization: 'Bearer s3cret' }))).toEqual(new Set([200]));

    const signIn = (form: string) =>
      ask('POST /sign-in', form, { 'content-type': 'application/x-www-form-urlencoded' });
    expect((await signIn('token=wrong')).status).toBe(401);
    const { headers } = await signIn('token=s3cret&next=//other.test');
    const cookie = headers['set-cookie'][0].split(';')[0];
    expect([headers.location, new Set(await statusWith({ cookie }))]).toEqual(['/', new Set([200])]);
    expect((await ask('GET /queues', undefined, { cookie })).text).not.toContain('https://');
  },
);
