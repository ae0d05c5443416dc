import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import dgram from 'node:dgram';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import { DEFAULT_SETTINGS, type Settings } from '@crawlfleet/model';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../../../test/support/certificates.mjs';
import { scratchFile, scratchFolder } from '../../../test/support/scratch.ts';
import { ADDRESS, newHost, page, redirect, reply, serveSite, text } from '../../../test/support/site.ts';
import { HttpClient, type HttpClientOptions } from './client.ts';

/** Fetches as a seed. It gives the body, or a failure's code, kind and sentence. */
function clientIn(options: HttpClientOptions = {}) {
  const client = new HttpClient({ env: {}, ...options });
  onTestFinished(() => client.close());
  return async (url: string, given: Partial<Settings> = {}) => {
    const settings = { ...DEFAULT_SETTINGS, allowPrivate: true, ...given };
    const plain = { trusted: true, seedOrigins: [new URL(url).origin], cookies: null, validators: null, maxSize: 1000 };
    const { signal } = new AbortController();
    const result = await client.fetch({ ...plain, url, settings, signal, wantsBody: () => true });
    if ('capture' in result) return Buffer.from(result.capture.body).toString();
    return `${result.failure.code} (${result.failure.kind}): ${result.failure.message}`;
  };
}

async function listen(server: net.Server, address = ADDRESS) {
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as net.AddressInfo).port;
}

/** A site that sends only its own certificate, and an authority that publishes the three above it. */
async function serveBareLeaf() {
  const [folder, host, authority] = [scratchFolder(), newHost(), await serveSite({})];
  const issuedBy = (issuer: string) => ({ issuer, issuerUrl: `${authority.origin}/${issuer}` });
  const root = makeCertificate(folder, 'root');
  makeCertificate(folder, 'upper', issuedBy('root'));
  const lower = makeCertificate(folder, 'lower', issuedBy('upper'));
  const bundle = 'crl2pkcs7 -nocrl -certfile root.pem -certfile upper.pem -outform DER';
  Object.assign(authority.routes, {
    '/root': text(root.cert),
    '/upper': text(execFileSync('openssl', bundle.split(' '), { cwd: folder })),
    '/lower': redirect('/lower.der'),
    '/lower.der': text(new X509Certificate(lower.cert).raw),
  });
  const tls = makeCertificate(folder, 'leaf', { hosts: [host], ...issuedBy('lower') });
  const site = await serveSite({ '/': reply(200, { connection: 'close' }, 'safe') }, { host, tls });
  return { site, authority, lower, ca: root.cert };
}

test('fetches omitted intermediates once, without credentials, and still checks the name', async () => {
  const [get, { site, authority, ca }] = [clientIn(), await serveBareLeaf()];
  const given = { ca, cookie: ['a=1'] };
  expect(await Promise.all([get(site.seed, given), get(site.seed, given)])).toEqual(['safe', 'safe']);
  expect(await get(site.seed, given)).toBe('safe');
  expect(await get(`https://${newHost()}:${site.port}/`, given)).toMatch(/^tls_wrong_host/);
  expect(authority.paths()).toEqual(['/lower', '/lower.der', '/upper']);
  expect(authority.requests.filter(({ headers }) => headers.cookie)).toEqual([]);
});

test('trusts no root that it has fetched', async () => {
  const { site, authority } = await serveBareLeaf();
  expect(await clientIn()(site.seed)).toMatch(/^tls_unknown_issuer \(permanent/);
  expect(authority.paths()).toContain('/root');
  expect(site.requests).toEqual([]);
});

test("guards an issuer's address, and says why an issuer could not be had", async () => {
  const [get, { site, authority, lower, ca }] = [clientIn(), await serveBareLeaf()];
  expect(await get(site.seed, { ca, allowPrivate: false })).toMatch(/^tls_unknown_issuer.*private address/);
  expect(authority.requests).toEqual([]);
  authority.routes['/lower'] = reply(503);
  expect(await get(site.seed, { ca })).toMatch(/^tls_unknown_issuer \(transient.*lower\. The server answered 503/);
  authority.routes['/lower'] = page('Moved');
  expect(await get(site.seed, { ca })).toMatch(/^tls_unknown_issuer \(permanent.*does not hold it/);
  authority.routes['/lower'] = text(lower.cert);
  expect(await get(site.seed, { ca })).toBe('safe');
});

test('trusts NODE_EXTRA_CA_CERTS beside --ca', async () => {
  const [folder, host] = [scratchFolder(), newHost()];
  const [extra, given] = ['extra', 'given'].map((name) => makeCertificate(folder, name, { hosts: [host] }));
  const get = clientIn({ env: { NODE_EXTRA_CA_CERTS: `${folder}/extra.pem` } });
  for (const tls of [extra, given]) {
    expect(await get((await serveSite({ '/': text('safe') }, { host, tls })).seed, { ca: given.cert })).toBe('safe');
  }
});

test('names a weak key and an old protocol, and reaches both with --insecure', async () => {
  const [get, folder, host] = [clientIn(), scratchFolder(), newHost()];
  const { cert: ca } = makeCertificate(folder, 'root');
  const leaf = (rsaBits: number) => makeCertificate(folder, 'leaf', { hosts: [host], issuer: 'root', rsaBits });
  const ciphers = 'DEFAULT:@SECLEVEL=0';
  for (const [tls, wanted] of [
    [{ ...leaf(768), ciphers }, /^tls_weak_key.*too weak.*--insecure/],
    [{ ...leaf(0), ciphers, minVersion: 'TLSv1', maxVersion: 'TLSv1' }, /^tls_handshake_failed.*outdated.*--insecure/],
  ] as const) {
    const site = await serveSite({ '/': text('old') }, { host, tls });
    expect(await get(site.seed, { ca })).toMatch(wanted);
    expect(await get(site.seed, { insecure: [host] })).toBe('old');
  }
});

test('takes ALL_PROXY where a scheme has no proxy of its own', async () => {
  const site = await serveSite({ '/': text('direct') });
  const [all, own] = [await serveSite({ '*': text('all') }), await serveSite({ '*': text('own') })];
  const through = (env: NodeJS.ProcessEnv) => clientIn({ env })(site.seed);
  expect(await through({ ALL_PROXY: all.origin, HTTPS_PROXY: own.origin })).toBe('all');
  expect(await through({ all_proxy: all.origin, http_proxy: own.origin })).toBe('own');
  expect(await through({ all_proxy: all.origin, NO_PROXY: site.host })).toBe('direct');
  expect(await through({ ALL_PROXY: all.origin.replace('http', 'ftp') })).toMatch(/^proxy_invalid.*ALL_PROXY/);
});

test('goes through a SOCKS5 proxy, for HTTP and HTTPS', async () => {
  const host = newHost();
  const tls = makeCertificate(scratchFolder(), 'site', { hosts: [host] });
  const sites = [await serveSite({ '/': text('in') }, { host }), await serveSite({ '/': text('in') }, { host, tls })];
  const asked: string[] = [];
  const proxy = net.createServer(async (socket) => {
    const read = async () => (await once(socket, 'data'))[0] as Buffer;
    socket.on('error', () => {});
    await read();
    socket.write(Buffer.from([5, 2]));
    if (!(await read()).includes('s@cret')) return void socket.end(Buffer.from([1, 1]));
    socket.write(Buffer.from([1, 0]));
    const request = await read();
    asked.push(request.subarray(5, -2).toString());
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(net.connect(request.readUInt16BE(request.length - 2), ADDRESS).on('error', () => {})).pipe(socket);
  });
  const place = `${ADDRESS}:${await listen(proxy)}`;
  const get = clientIn({ env: { ALL_PROXY: `socks5h://me:s%40cret@${place}` } });
  for (const site of sites) expect(await get(site.seed, { ca: tls.cert })).toBe('in');
  expect(asked).toEqual([host, host]);
  expect(await get(sites[0].seed, { proxy: [`socks5://me:wrong@${place}`] })).toMatch(/^proxy_auth/);
});

const hasIpv6 = Object.values(os.networkInterfaces()).some((all) => all?.some(({ address }) => address === '::1'));

test.skipIf(!hasIpv6)('tries AAAA beside A, and does not wait for an AAAA that never comes', async () => {
  const dns = dgram.createSocket('udp4').on('message', (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const type = question.at(-3)!;
    if (type !== 1 && question.includes('mute')) return;
    const data = type === 1 ? [127, 0, 0, 1] : [...Buffer.alloc(15), 1];
    const record = [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 60, 0, data.length, ...data];
    dns.send(
      Buffer.from([query[0], query[1], 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0, ...question, ...record]),
      port,
      address,
    );
  });
  await once(dns.bind(0, ADDRESS), 'listening');
  onTestFinished(() => void dns.close());
  const servers = [`${ADDRESS}:${dns.address().port}`];
  const get = clientIn({ names: { servers, hostsFile: scratchFile('hosts', ''), systemLookup: async () => [] } });
  const six = await listen(
    http.createServer((_, response) => response.end('six')),
    '::1',
  );
  await expect.poll(() => get(`http://both.test:${six}/`)).toBe('six');
  const four = await serveSite({ '/': text('four') });
  expect(await get(`http://mute.test:${four.port}/`, { timeout: 2000 })).toBe('four');
});
