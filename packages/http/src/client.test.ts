import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import { codeOf, DEFAULT_SETTINGS, type Settings } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../../../test/support/certificates.mjs';
import { scratchFile, scratchFolder } from '../../../test/support/scratch.ts';
import { ADDRESS, newHost, page, serveSite, type Route } from '../../../test/support/site.ts';
import { HttpClient, type HttpClientOptions } from './client.ts';

/** The client gives a response's body, or a failure's code and sentence. */
function clientIn(options: HttpClientOptions = {}) {
  const client = new HttpClient({ env: {}, ...options });
  onTestFinished(() => client.close());
  return async (url: string, given: Partial<Settings> = {}) => {
    const settings = { ...DEFAULT_SETTINGS, allowPrivate: true, ...given };
    const plain = { trusted: false, seedOrigins: [], cookies: null, validators: null, wantsBody: () => true };
    const result = await client.fetch({
      ...plain,
      url,
      settings,
      maxSize: settings.maxSize,
      signal: new AbortController().signal,
    });
    return 'capture' in result
      ? Buffer.from(result.capture.body).toString()
      : `${result.failure.code}: ${result.failure.message}`;
  };
}

async function serveRaw(answer: (socket: net.Socket) => void) {
  const server = net.createServer((socket) => socket.on('error', () => {}).once('data', () => answer(socket)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as net.AddressInfo).port}/`;
}

test.each([
  ['bare line feeds', 'HTTP/1.1 200 OK\nContent-Length: 2\n\nok', /^ok$/],
  ['no reason and no length', 'HTTP/1.0 200\r\n\r\nok', /^ok$/],
  [
    'loose headers',
    'HTTP/1.1 200 OK\r\nBad Name : \x01\r\nno colon\r\nA: b\r\n folded\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok',
    /^ok$/,
  ],
  ['an early hint', 'HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok', /^ok$/],
  ['a large head', `HTTP/1.1 200 OK\r\nA: ${'a'.repeat(100_000)}\r\n\r\nok`, /^ok$/],
  ['too large a head', `HTTP/1.1 200 OK\r\nA: ${'a'.repeat(300_000)}\r\n\r\nok`, /^headers_too_large/],
  ['junk after the body', 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nokjunk', /^ok$/],
  [
    'junk after the last chunk',
    'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\njunk',
    /^ok$/,
  ],
  ['a broken chunk', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\nzz\r\n', /^body_cut_short/],
  ['a short body', 'HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok', /^body_cut_short/],
  ['chunks without an end', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n', /^body_cut_short/],
  ['another protocol', 'SSH-2.0-server\r\n\r\n', /^bad_response/],
])('takes %s as a browser does', async (_, response, wanted) => {
  expect(await clientIn()(await serveRaw((socket) => socket.end(response, 'latin1')))).toMatch(wanted);
});

test('keeps the end of a body that arrives together with junk, and refuses one that a reset ends', async () => {
  const inTwoParts = (head: string, finish: (socket: net.Socket) => void) =>
    serveRaw((socket) => socket.write(`HTTP/1.1 200 OK\r\n${head}\r\nab`, () => setTimeout(finish, 50, socket)));
  const get = clientIn();
  expect(await get(await inTwoParts('Content-Length: 4\r\n', (socket) => socket.end('cdjunk')))).toBe('abcd');
  expect(await get(await inTwoParts('', (socket) => socket.resetAndDestroy()))).toMatch(/^body_cut_short/);
});

test('repairs the head of each response on a connection, however it is cut into packets', async () => {
  const answer = (socket: net.Socket) =>
    socket.write('http/1.1 200 OK\r\nno col', () =>
      setTimeout(() => socket.write('on\r\nContent-Length: 2\r\n\r\nok'), 20),
    );
  let connections = 0;
  const url = await serveRaw((socket) => (connections++, answer(socket), socket.on('data', () => answer(socket))));
  const get = clientIn();
  expect([await get(url), await get(url), connections]).toEqual(['ok', 'ok', 1]);
});

test('bounds an endless body, a dripping one and silence', async () => {
  const get = clientIn();
  const pour = (chunk: string) => (socket: net.Socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const timer = setInterval(() => socket.write(chunk), 5);
    socket.on('close', () => clearInterval(timer));
  };
  expect(await get(await serveRaw(pour('x'.repeat(65_536))), { maxSize: 200_000 })).toHaveLength(200_000);
  expect(await get(await serveRaw(pour('x')), { timeout: 1500 })).toMatch(/^body_timeout/);
  expect(await get(await serveRaw(() => {}), { timeout: 1500 })).toMatch(/^response_timeout/);
});

test('keeps a connection alive', async () => {
  const [get, site] = [clientIn(), await serveSite({ '*': page('a') })];
  let connections = 0;
  site.server.on('connection', () => connections++);
  for (const path of ['/a', '/b', '/c']) await get(site.origin + path);
  expect(connections).toBe(1);
});

test('gives each fault of TLS its own code, and takes --ca and --insecure', async () => {
  const [get, folder, host] = [clientIn(), scratchFolder(), newHost()];
  const root = makeCertificate(folder, 'root');
  const middle = makeCertificate(folder, 'middle', { issuer: 'root' });
  const serve = (name: string, options: object) =>
    serveSite({ '/': page('safe') }, { host, tls: makeCertificate(folder, name, { hosts: [host], ...options }) });
  const [chained, own, misnamed] = [
    await serve('leaf', { issuer: 'middle' }),
    await serve('own', {}),
    await serve('other', { issuer: 'root', hosts: [newHost()] }),
  ];
  expect(await get(chained.seed, { ca: root.cert })).toMatch(
    /^tls_unknown_issuer.*intermediate.*--ca FILE.*--insecure/,
  );
  expect(await get(chained.seed, { ca: root.cert + middle.cert })).toContain('safe');
  expect(await get(own.seed, { insecure: [host] })).toContain('safe');
  expect(await get(own.seed)).toMatch(/^tls_self_signed/);
  expect(await get(misnamed.seed, { ca: root.cert })).toMatch(/^tls_wrong_host/);
  expect(await get((await serveSite({})).seed.replace('http', 'https'))).toMatch(/^tls_not_offered/);
});

test.each(['http', 'https'])('resets the %s connection of a request that it gives up on', async (scheme) => {
  const ends: string[] = [];
  const host = newHost();
  const tls = scheme === 'https' ? makeCertificate(scratchFolder(), 'own', { hosts: [host] }) : undefined;
  const hang: Route = (_, { socket }) =>
    void socket.on('end', () => ends.push('closed')).on('error', (error) => ends.push(codeOf(error)));
  const site = await serveSite({ '/': hang }, { host, tls });
  expect(await clientIn()(site.seed, { timeout: 1000, insecure: [host] })).toMatch(/^response_timeout/);
  await expect.poll(() => ends[0]).toBeDefined();
  expect(ends[0]).toBe('ECONNRESET');
});

test('goes on working after a TLS server has hung up without an answer', async () => {
  const host = newHost();
  const tls = makeCertificate(scratchFolder(), 'own', { hosts: [host] });
  const [get, rude] = [clientIn(), await serveSite({ '/': (_, { socket }) => socket.end() }, { host, tls })];
  expect(await get(rude.seed, { insecure: [host] })).toMatch(/^connection_reset/);
  const site = await serveSite({ '/': (response) => response.end('ok') });
  const many = Array.from({ length: 4 }, () => get(site.seed, { timeout: 5000 }));
  expect(await Promise.all(many)).toEqual(['ok', 'ok', 'ok', 'ok']);
});

test('gives each fault of DNS its own code, and guards a name that resolves to a private address', async () => {
  const site = await serveSite({ '/': page('named') });
  const dns = dgram.createSocket('udp4').on('message', (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const status = question.includes('gone') ? 3 : question.includes('broken') ? 2 : 0;
    const record =
      status === 0 && question.at(-3) === 1
        ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...ADDRESS.split('.').map(Number)]
        : [];
    dns.send(
      Buffer.from([
        query[0],
        query[1],
        0x81,
        0x80 + status,
        0,
        1,
        0,
        Math.sign(record.length),
        0,
        0,
        0,
        0,
        ...question,
        ...record,
      ]),
      port,
      address,
    );
  });
  await once(dns.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void dns.close());
  const get = clientIn({
    names: {
      servers: [`127.0.0.1:${dns.address().port}`],
      hostsFile: scratchFile('hosts', ''),
      systemLookup: async () => [],
    },
  });
  expect(await get(`http://inside.test:${site.port}/`, { allowPrivate: false })).toMatch(
    /^private_address: inside.test resolves to/,
  );
  expect(site.requests).toEqual([]);
  expect(await get(`http://inside.test:${site.port}/`)).toContain('named');
  expect(await get('http://gone.test/')).toMatch(/^dns_not_found/);
  expect(await get('http://broken.test/')).toMatch(/^dns_failed/);
});

test("goes through a proxy, with CONNECT for HTTPS, and keeps the proxy's password from the site", async () => {
  const host = newHost();
  const tls = makeCertificate(scratchFolder(), 'site', { hosts: [host] });
  const [plain, secure] = [
    await serveSite({ '/': page('direct') }),
    await serveSite({ '/': page('tunnelled') }, { host, tls }),
  ];
  const proxy = await serveSite({ [plain.seed]: page('proxied') });
  proxy.server.on('connect', ({ url, headers }, socket) => {
    if (url !== `${host}:${secure.port}` || headers['proxy-authorization'] !== `Basic ${btoa('me:s3cret')}`)
      return socket.end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(net.connect(secure.port, ADDRESS).on('error', () => {}))
      .pipe(socket);
  });
  const withPassword = proxy.origin.replace('//', '//me:s3cret@');
  expect(await clientIn()(plain.seed, { proxy: [withPassword] })).toContain('proxied');
  expect(await clientIn({ env: { HTTPS_PROXY: withPassword } })(secure.seed, { ca: tls.cert })).toContain('tunnelled');
  expect(await clientIn({ env: { HTTP_PROXY: withPassword, NO_PROXY: plain.host } })(plain.seed)).toContain('direct');
  expect(await clientIn()(secure.seed, { proxy: [proxy.origin] })).toMatch(/^proxy_auth/);
  expect(await clientIn()(plain.seed, { proxy: [withPassword], allowPrivate: false })).toMatch(/^private_address/);
  expect(secure.requests[0].headers).not.toHaveProperty('proxy-authorization');
});
