import { once } from 'node:events';
import net from 'node:net';
import { parseSeeds } from '@crawlfleet/client';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from './support/certificates.mjs';
import { describeEngine } from './support/engine.ts';
import { scratchFolder } from './support/scratch.ts';
import { ADDRESS, newHost, page, serveSite } from './support/site.ts';

async function serveSecurely() {
  const host = newHost();
  const tls = makeCertificate(scratchFolder(), 'site', { hosts: [host] });
  const site = await serveSite({ '/': page('home', '/a'), '/a': page('a') }, { host, tls });
  return { ...site, ca: tls.cert, typed: `${host}:${site.port}` };
}

const seeds = (typed: string) => parseSeeds('local', [typed]).urls;

test('a seed names its crawl alike with and without http://', () => {
  expect(parseSeeds('local', ['a.test']).name).toBe(parseSeeds('local', ['http://a.test']).name);
});

describeEngine('a seed without a scheme', 'both', (engine) => {
  test('moves to HTTPS on its port, with its headers, and asks for nothing twice', async () => {
    const site = await serveSecurely();
    const crawl = await engine.crawl(seeds(site.typed), { ca: site.ca, maxDepth: 1, header: ['X-Key: 1'] });
    const plain = `http://${site.typed}/`;
    expect(await crawl.outcomes(site.origin)).toEqual({ [plain]: 'redirected', '/': 'home', '/a': 'a' });
    expect(site.requests.map(({ path, headers }) => [path, headers['x-key']])).toEqual(
      ['/robots.txt', '/', '/a'].map((path) => [path, '1']),
    );
    expect((await crawl.why(plain)).sentence).toBe(`Nothing spoke HTTP there, so it was tried as ${site.seed}`);
  });

  test('moves when the port answers plain HTTP with 400, and reports a bad certificate there', async () => {
    const site = await serveSecurely();
    const front = net.createServer((socket) =>
      socket
        .on('error', () => {})
        .once('data', (hello) => {
          if (hello.toString().startsWith('GET')) return void socket.end('HTTP/1.1 400 Bad Request\r\n\r\n');
          const back = net.connect(site.port, ADDRESS).on('error', () => {});
          back.write(hello);
          socket.pipe(back).pipe(socket);
        }),
    );
    await once(front.listen(0, ADDRESS), 'listening');
    onTestFinished(() => void front.close());
    const typed = `${site.host}:${(front.address() as net.AddressInfo).port}`;
    const crawl = await engine.crawl(seeds(typed));
    expect(await crawl.outcomes(`https://${typed}`)).toEqual({
      [`http://${typed}/`]: 'redirected',
      '/': 'tls_self_signed',
    });
  });

  test('stays where HTTP answers, where nothing does, and where http:// was typed', async () => {
    const [plain, dead, secure] = [await serveSite({ '/': page('plain') }), await serveSite({}), await serveSecurely()];
    dead.close();
    const typed = [`${plain.host}:${plain.port}`, `${dead.host}:${dead.port}`, `http://${secure.typed}`];
    const crawl = await engine.crawl(typed.flatMap(seeds), { ca: secure.ca, retries: 0 });
    expect(await crawl.outcomes(plain.origin)).toEqual({
      '/': 'plain',
      [dead.seed]: 'robots_unreachable',
      [`http://${secure.typed}/`]: 'robots_unreachable',
    });
  });
});
