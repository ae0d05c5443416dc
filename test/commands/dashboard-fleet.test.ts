// What the dashboard shows only on Postgres and Redis.
import { describe, expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { fleetOn, sharedServers } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers, startRedis } from '../support/servers.ts';
import { page, serveSite } from '../support/site.ts';
import { Visitor } from '../support/visitor.ts';

const ALERT = '.alarm[role=alert]';

describe.skipIf(!hasServers)("a fleet's dashboard", () => {
  test('lists a waiting job on /queues, which cannot remove it', async () => {
    const site = await serveSite({ '/': page('home') });
    const { cli, finish } = await sharedServers();
    for (const role of ['scheduler', 'fetcher']) cli.start(role);
    const [{ url }] = await Promise.all([cli.serve('serve'), cli.run('crawl', site.seed, '--name', 'c', '--detach')]);
    async function waitingJobs(): Promise<{ id: string }[]> {
      const answer = await fetch(`${url}/queues/api/queues?activeQueue=parse&status=waiting`);
      const { queues } = (await answer.json()) as { queues: { name: string; jobs: { id: string }[] }[] };
      return queues.find(({ name }) => name === 'parse')!.jobs;
    }
    await expect.poll(waitingJobs).toHaveLength(1);
    expect((await new Visitor(url).open('/')).text('#fleet')).toMatch(/The queues hold [1-9]/);

    const [{ id }] = await waitingJobs();
    expect((await fetch(`${url}/queues/api/queues/parse/${id}/clean`, { method: 'PUT' })).status).toBe(405);
    expect(await waitingJobs()).toContainEqual(expect.objectContaining({ id }));
    cli.start('parser');
    await finish('c');
    await expect.poll(waitingJobs).toEqual([]);
  });

  test('has an alert for as long as Redis is away', async () => {
    const [site, redis] = await Promise.all([serveSite({ '*': page('a', '/b') }), startRedis()]);
    onTestFinished(() => redis.stop());
    const { cli } = fleetOn(await createDatabase(), redis.url);
    for (const role of ['scheduler', 'fetcher', 'parser']) cli.start(role);
    const visitor = new Visitor((await cli.serve('serve', '--allow-private')).url);
    await visitor.open('/crawls', { seeds: site.seed, name: 'c', delay: '10m' });
    const alerts = () => Promise.all(['/', '/crawls/c'].map(async (path) => (await visitor.open(path)).text(ALERT)));
    await expect.poll(alerts).toEqual(['', '']);

    await redis.down();
    await expect
      .poll(alerts)
      .toEqual([expect.stringContaining('The queues cannot be read'), expect.stringContaining('Redis')]);
    expect((await visitor.open('/crawls/c')).text('.heading .badge')).toMatch(/stalled|held up/);
    await redis.up();
    await expect.poll(alerts).toEqual(['', '']);
  });

  // Elsewhere a browser is also found outside PATH.
  test.runIf(process.platform === 'linux')('has an alert while a page waits for a browser', async () => {
    const site = await serveSite({ '/': page('home') });
    const { cli, env } = await sharedServers();
    for (const role of ['scheduler', 'parser']) cli.start(role);
    commandLine({ ...env, PATH: scratchFolder() }).start('fetcher');
    const visitor = new Visitor((await cli.serve('serve', '--allow-private')).url);
    await visitor.open('/crawls', { seeds: site.seed, name: 'c', render: 'always' });
    for (const path of ['/', '/crawls/c']) {
      await expect
        .poll(async () => (await visitor.open(path)).text(ALERT))
        .toContain('No fetcher has a browser to render 1 page');
      expect((await visitor.open(path)).text('.marked')).toMatch(/^Browsers 1 to render .*None running Bottleneck$/);
    }
    await visitor.open('/crawls/c/settings', { render: 'never' });
    await expect.poll(async () => (await visitor.open('/crawls/c')).text('.heading .badge')).toBe('finished');
    expect((await visitor.open('/')).text(ALERT)).toBe('');
  });
});
