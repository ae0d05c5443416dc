import { once } from 'node:events';
import { constants } from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { codeOf, DEFAULT_SETTINGS, type Settings } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { serveHttp2, type Http2Route } from '../../../test/support/http2-site.ts';
import { ADDRESS, serveSite } from '../../../test/support/site.ts';
import { HttpClient, type HttpClientOptions } from './client.ts';
import { HostCookies } from './cookies.ts';
import { SEND_AGAIN, STALE_CONNECTION } from './failures.ts';
import type { FetchRequest } from './fetch-types.ts';

const POST = { fromPage: { method: 'POST', headers: [], body: Buffer.from('a=1') } };
const ok: Http2Route = (response) => response.end('ok');

/** `get` gives a response's version and body, `again` or `stale` for a failure that is repeated, or another's code. */
function clientOf(site: { origin: string; ca: string }, given: Partial<Settings> = {}, options?: HttpClientOptions) {
  const client = new HttpClient({ env: {}, ...options });
  onTestFinished(() => client.close());
  const settings = { ...DEFAULT_SETTINGS, allowPrivate: true, ca: site.ca, ...given };
  const usual = { settings, trusted: false, seedOrigins: [site.origin], cookies: null, maxSize: settings.maxSize };
  const { signal } = new AbortController();
  const fetch = (path: string, more: Partial<FetchRequest> = {}) =>
    client.fetch({ ...usual, url: new URL(path, site.origin).href, signal, wantsBody: () => true, ...more });
  const get = async (path = '/', more?: Partial<FetchRequest>) => {
    const result = await fetch(path, more);
    if ('capture' in result) return `${result.capture.httpVersion} ${Buffer.from(result.capture.body).toString()}`;
    return result.failure === SEND_AGAIN
      ? 'again'
      : result.failure === STALE_CONNECTION
        ? 'stale'
        : result.failure.code;
  };
  return { client, fetch, get };
}

const overHttp2 =
  (route: Http2Route): Http2Route =>
  (response, request) =>
    (request.httpVersion === '2.0' ? route : ok)(response, request);

async function listen(server: net.Server) {
  await once(server.listen(0, ADDRESS), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as net.AddressInfo).port;
}

test('keeps headers, cookies and bodies as HTTP/1.1 does', async () => {
  const site = await serveHttp2(async (response, request) => {
    const { cookie, 'x-a': custom, ':authority': authority } = request.headers;
    response.writeEarlyHints({ link: '</a.css>; rel=preload' });
    const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`x-${index}`, 'é']));
    response.writeHead(201, { 'set-cookie': ['a=1', 'b=é'], ...many }).addTrailers({ 'x-late': '1' });
    response.end(`${request.method} ${authority}${request.url} ${cookie} ${String(custom)} ${await text(request)}`);
  });
  const { fetch, get } = clientOf(site, { header: ['X-A: 1', 'X-A: 2', 'Connection: close'] });
  const cookies = new HostCookies(null);
  const first = await fetch('/', { cookies });
  expect(first).toMatchObject({
    capture: { status: 201, statusText: 'Created', address: ADDRESS },
    cookiesChanged: true,
  });
  expect(first.capture.headers).toContainEqual(['x-299', 'é']);
  expect(first.capture.headers.filter(([name]) => name.startsWith(':'))).toEqual([]);
  expect(await get('/p?', { cookies, ...POST })).toBe(`2 POST ${site.host}:${site.port}/p? a=1; b=é 1, 2 a=1`);
});

test('reuses a connection, for one stream at a time and for one host', async () => {
  const site = await serveHttp2(ok);
  const { client, get } = clientOf(site);
  expect([await get(), await get(), site.sockets.length]).toEqual(['2 ok', '2 ok', 1]);
  for (let round = 0; round < 2; round++) await Promise.all([get(), get(), get()]);
  expect(site.sockets).toHaveLength(3);
  expect([await get(`https://${site.otherHost}:${site.port}/`), site.sockets.length]).toEqual(['2 ok', 4]);
  client.close();
  await expect.poll(() => site.sockets.filter((socket) => !socket.destroyed)).toEqual([]);
});

test('counts its connections among the idle ones', async () => {
  const site = await serveHttp2(ok);
  const { get } = clientOf(site, {}, { maxIdleSockets: 1 });
  await Promise.all([get(), get(), get()]);
  await expect.poll(() => site.sockets.filter((socket) => !socket.destroyed)).toHaveLength(1);
  expect(await get()).toBe('2 ok');
});

test('keeps the address guard, the check of certificates and the limit on size', async () => {
  const site = await serveHttp2((response) => response.end('x'.repeat(20_000_000)));
  expect(await clientOf(site, { allowPrivate: false }).get()).toBe('private_address');
  expect(await clientOf(site, { ca: null }).get()).toBe('tls_self_signed');
  const { fetch } = clientOf(site);
  for (const [maxSize, length, truncated] of [
    [100_000, 100_000, true],
    [20_000_000, 20_000_000, false],
  ]) {
    const { capture } = await fetch('/', { maxSize });
    expect([capture.httpVersion, capture.body.length, capture.truncated]).toEqual(['2', length, truncated]);
  }
});

test.each(['http', 'https'])('goes through the tunnel of an %s proxy', async (scheme) => {
  const site = await serveHttp2(ok);
  // The secure proxy offers HTTP/2 itself, and must still be asked in HTTP/1.1.
  const server = scheme === 'http' ? undefined : https.createServer({ ...site.tls, ALPNProtocols: ['h2', 'http/1.1'] });
  const proxy = server ? { server, port: await listen(server) } : await serveSite({});
  let tunnels = 0;
  proxy.server.on('connect', (_, socket) => {
    tunnels++;
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(site.port, ADDRESS).on('error', () => {})).pipe(socket);
  });
  const { get } = clientOf(site, { proxy: [`${scheme}://${site.otherHost}:${proxy.port}`] });
  expect([await get(), await get(), tunnels]).toEqual(['2 ok', '2 ok', 1]);
});

const CUTS: Record<string, Http2Route> = {
  'a reset with NO_ERROR': ({ stream }) => stream.destroy(),
  'a reset with an error': ({ stream }) => stream.destroy(new Error('cut')),
  'the end of the session': ({ stream }) => stream.session.destroy(),
  'a GOAWAY with an error': ({ stream }) => stream.session.goaway(constants.NGHTTP2_INTERNAL_ERROR),
};

test.each([...Object.keys(CUTS), 'a closed socket', 'a short length'])('takes no body cut by %s', async (cut) => {
  const site = await serveHttp2(
    (response, request) => {
      if (cut === 'a short length') return response.writeHead(200, { 'content-length': 9 }).end('half');
      const finish = CUTS[cut] ?? (() => site.sockets.at(-1).destroy());
      response.write('half', () => setTimeout(finish, 20, response, request));
    },
    { allowHTTP1: false },
  );
  const { get } = clientOf(site);
  // The second finds that there is no HTTP/1.1 to fall back on.
  expect([await get(), await get(), await get()]).toEqual(['again', 'again', 'body_cut_short']);
  expect(site.requests).toHaveLength(2);
});

test.each<[string, Http2Route]>([
  ...Object.entries(CUTS),
  ['HTTP_1_1_REQUIRED', ({ stream }) => stream.close(constants.NGHTTP2_HTTP_1_1_REQUIRED)],
  ['silence', () => {}],
])('falls back to HTTP/1.1 after %s', async (_, fault) => {
  const site = await serveHttp2(overHttp2(fault));
  const { get } = clientOf(site, { timeout: 1000 });
  expect([await get(), await get(), await get()]).toEqual(['again', '1.1 ok', '1.1 ok']);
});

test('falls back from a server that agrees to HTTP/2 and then speaks HTTP/1.1', async () => {
  const site = await serveHttp2(ok);
  const server = tls.createServer({ ...site.tls, ALPNProtocols: ['h2', 'http/1.1'] }, (socket) =>
    socket.on('error', () => {}).once('data', () => socket.end('HTTP/1.1 200 OK\r\n\r\nok')),
  );
  const { get } = clientOf({ ...site, origin: `https://${site.host}:${await listen(server)}` });
  expect([await get(), await get()]).toEqual(['again', '1.1 ok']);
});

test('asks again over HTTP/1.1, if it can, when Node drops a header for its trailing space', async () => {
  const answer: Http2Route = (response) => response.writeHead(200, { 'set-cookie': 'a=1; ' }).end('ok');
  const { get, fetch } = clientOf(await serveHttp2(answer));
  expect(await get()).toBe('again');
  expect((await fetch('/')).capture.headers).toContainEqual(['set-cookie', 'a=1;']);
  const posting = clientOf(await serveHttp2(answer));
  expect([await posting.get('/', POST), await posting.get()]).toEqual(['2 ok', '1.1 ok']);
  const only = clientOf(await serveHttp2(answer, { allowHTTP1: false }));
  expect([await only.get(), await only.get(), await only.get()]).toEqual(['again', 'again', '2 ok']);
});

test('goes back to HTTP/2 if the page fails over HTTP/1.1 too', async () => {
  const site = await serveHttp2((response, { url }) => (url === '/bad' ? response.destroy() : response.end('ok')));
  const { get } = clientOf(site);
  expect([await get('/bad'), await get('/bad'), await get()]).toEqual(['again', 'connection_reset', '2 ok']);
});

test('repeats a POST only if the server says that it did not act on it', async () => {
  const site = await serveHttp2(({ stream }, { url }) =>
    url === '/refused' ? stream.close(constants.NGHTTP2_REFUSED_STREAM) : stream.destroy(new Error('failed')),
  );
  const { get, fetch } = clientOf(site);
  expect(await get('/refused', POST)).toBe('again');
  expect(await fetch('/', POST)).toMatchObject({ failure: { code: 'http2_failed', wasSent: true } });
});

test.each([constants.NGHTTP2_NO_ERROR, constants.NGHTTP2_ENHANCE_YOUR_CALM])(
  'keeps to HTTP/2 when a GOAWAY with code %d leaves a stream out',
  async (code) => {
    const site = await serveHttp2((response) =>
      response.stream.id > 1 ? response.stream.session.goaway(code, 1) : response.end('ok'),
    );
    const { get } = clientOf(site);
    expect([await get(), await get(), await get()]).toEqual(['2 ok', 'again', '2 ok']);
  },
);

test('takes a used connection that closes for a stale one', async () => {
  const site = await serveHttp2((response) =>
    response.stream.id > 1 ? site.sockets[0].destroy() : response.end('ok'),
  );
  const { get } = clientOf(site);
  expect([await get(), await get(), await get()]).toEqual(['2 ok', 'stale', '2 ok']);
});

test('resets the connection of a request that it gives up on', async () => {
  const site = await serveHttp2((response, { url }) => url === '/' && response.end('ok'));
  const ends: string[] = [];
  const relay = net.createServer((socket) => {
    socket.on('end', () => ends.push('closed')).on('error', (error) => ends.push(codeOf(error)));
    socket.pipe(net.connect(site.port, ADDRESS).on('error', () => {})).pipe(socket);
  });
  const { get } = clientOf({ ...site, origin: `https://${site.host}:${await listen(relay)}` }, { timeout: 1000 });
  expect([await get(), await get('/hang')]).toEqual(['2 ok', 'response_timeout']);
  await expect.poll(() => ends[0]).toBe('ECONNRESET');
});
