import { open } from '@crawlfleet/crawlfleet';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { anyDatabase } from '../support/databases.ts';
import { SECRET, serveReceiver } from '../support/receiver.ts';
import { scratchFolder } from '../support/scratch.ts';
import { inTurn, page, reply, serveSite } from '../support/site.ts';

test('a command says what it could not deliver, `redeliver` sends it, and no output holds a secret', async () => {
  const site = await serveSite({ '/': page('Home') });
  const receiver = await serveReceiver(reply(429, { 'retry-after': '3600' }));
  const cli = commandLine({ SECRET });
  const flags = [
    '--webhook',
    `${receiver.url.replace('//', '//me:t0ken@')}?key=t0ken`,
    '--webhook-secret',
    'env:SECRET',
  ];
  const crawled = await cli.attempt('crawl', site.seed, '--name', 'c', '--delay', '0', ...flags);
  expect(crawled).toMatchObject({ status: 0, stdout: expect.stringContaining('redeliver c') });
  expect(crawled.stderr).toContain(`Not delivered to ${receiver.origin}/***: 1 event. 1 attempt failed`);
  const status = await cli.status('c');
  expect(status.webhook).toMatchObject({ undelivered: { events: 1 }, error: { code: 'http_429' } });
  expect(JSON.stringify([crawled, status])).not.toMatch(new RegExp(`t0ken|${SECRET.slice(6)}`));
  expect((await cli.attempt('redeliver', 'c')).status).toBe(1);

  receiver.answer = reply(204);
  expect(await cli.run('redeliver', 'c')).toBe('Webhook: 1 event delivered\n');
  expect(receiver.posts.at(-1)).toMatchObject({
    isSigned: true,
    headers: { authorization: `Basic ${btoa('me:t0ken')}` },
  });
});

test('what a killed command was sending is sent by the next', async () => {
  const site = await serveSite({ '/': page('Home') });
  const receiver = await serveReceiver(inTurn(() => {}, reply(204)));
  const cli = commandLine();
  const running = cli.start('crawl', site.seed, '--name', 'c', '--delay', '0', '--webhook', receiver.url);
  await expect.poll(receiver.types).toEqual(['crawl.finished']);
  await running.stop('SIGKILL');
  expect(await cli.run('crawl', '--name', 'c')).toContain('1 event delivered');
  expect(receiver.posts[1].id).toBe(receiver.posts[0].id);
});

test('the library waits for its deliveries', async () => {
  const site = await serveSite({ '/': page('Home') });
  const receiver = await serveReceiver(inTurn(reply(500), reply(204)));
  const client = await open({ dataDir: scratchFolder(), databaseUrl: await anyDatabase() });
  onTestFinished(() => client.close());
  const { webhook } = await client.crawl(site.seed, { delay: 0, webhook: receiver.url });
  expect(webhook).toMatchObject({ delivered: 1, undelivered: { events: 0, changes: 0 } });
});
