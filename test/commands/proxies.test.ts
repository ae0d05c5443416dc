import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { serveProxy } from '../support/proxy.ts';
import { ADDRESS, page, serveSite } from '../support/site.ts';

test('pauses with every proxy dead, names them, and goes on with another', async () => {
  const socks = net.createServer((socket) => {
    // It asks for a password, and refuses it.
    socket.on('error', () => {}).on('data', ([version]) => socket.write(Buffer.from(version === 5 ? [5, 2] : [1, 1])));
  });
  await once(socks.listen(0, ADDRESS), 'listening');
  onTestFinished(() => void socks.close());
  const place = `${ADDRESS}:${(socks.address() as net.AddressInfo).port}`;
  const [cli, site, proxy] = [commandLine(), await serveSite({ '/': page('in') }), await serveProxy()];
  await proxy.set('refuses');
  const flags = ['--name', 'c', '--delay', '0', '--outage-wait', '1ms', '--proxy', proxy.url];

  const { status, stdout, stderr } = await cli.attempt(
    'crawl',
    site.seed,
    ...flags,
    '--proxy',
    `socks5://me:s3cret@${place}`,
  );
  expect([status, site.requests]).toEqual([1, []]);
  expect(stdout).toContain('paused with every proxy dead');
  expect(stdout).toContain(`Dead proxy: ${proxy.name}. The proxy cannot be reached`);
  expect(stdout).toContain(`Dead proxy: socks5://***@${place}. The proxy wants a valid user name and password`);
  expect(stdout + stderr).not.toContain('s3cret');

  await proxy.set(null);
  expect(await cli.run('crawl', ...flags)).toContain('1 done');
});
