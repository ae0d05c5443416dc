import { expect, onTestFinished, test } from 'vitest';
import { openDatabase, requireCrawl } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { localQueues, parseQueueOf } from '@crawlfleet/queue';
import { createMetrics } from '@crawlfleet/runtime';
import { sharedServers } from './support/fleet.ts';
import { scratchFile } from './support/scratch.ts';
import { hasServers } from './support/servers.ts';
import { page, serveSite } from './support/site.ts';

test.skipIf(!hasServers)("the parse queue's depth counts the jobs of plug-ins", async () => {
  const { cli, databaseUrl } = await sharedServers();
  const site = await serveSite({ '/': page('Home') });
  const plugin = scratchFile('shop.mjs', `export default { name: 'shop', extract: () => 1 };`);
  await cli.run('crawl', site.seed, '--name', 'a', '--plugin', plugin, '--allow-private', '--detach');
  const database = await openDatabase({ databaseUrl, dataDir: '', create: false, log: silentLog });
  onTestFinished(() => database.close());
  const { id, settings } = await requireCrawl(database, 'a');
  await database.query(
    `INSERT INTO backlog (crawl_id, new_bytes, size, pages, resend_at, items) VALUES ($1, 0, 1, 1, now(), '[]')`,
    [id],
  );
  const queues = localQueues(silentLog);
  await queues.send('parse', [{ entries: [] }]);
  await queues.send(parseQueueOf(settings.plugin), [{ entries: [] }, { entries: [] }]);

  const metrics = await createMetrics();
  expect(await metrics.render({ database, queues })).toContain('crawlfleet_queue_jobs{queue="parse"} 3');
});
