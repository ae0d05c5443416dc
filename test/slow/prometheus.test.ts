import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Database } from '@crawlfleet/database';
import { silentLog } from '@crawlfleet/model';
import { localQueues } from '@crawlfleet/queue';
import { createMetrics } from '@crawlfleet/runtime';
import { ROOT } from '../support/cli.ts';
import { startDaemon } from '../support/daemon.ts';
import { startServers } from '../support/fleet.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { freePort, hasServers } from '../support/servers.ts';
import { toolPath } from '../support/tools.ts';
import { serveWeb } from '../support/web.ts';

const HOST = '127.0.0.1';
const read = (file: string) => fs.readFileSync(path.join(ROOT, 'infra', file), 'utf8');

/** Runs the project's rules without their minutes of waiting, and gives a function that queries. */
async function startPrometheus(ports: number[]) {
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [scratchFile('alerts.yml', read('prometheus/alerts.yml').replaceAll(/for: \d+m/g, 'for: 1s'))],
    scrape_configs: [{ job_name: 'crawlfleet', static_configs: [{ targets: ports.map((port) => `${HOST}:${port}`) }] }],
  };
  const address = `${HOST}:${await freePort(HOST)}`;
  startDaemon('prometheus', {
    'config.file': scratchFile('prometheus.yml', JSON.stringify(config)),
    'storage.tsdb.path': scratchFolder(),
    'web.listen-address': address,
  });
  return async (query: string) => {
    const response = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query }).toString()}`);
    const { result } = JSON.parse(await response.text()).data;
    return result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
  };
}

test.skipIf(!toolPath('prometheus') || !hasServers)(
  "Prometheus answers KEDA's queries, and alerts on a missing parser and on a lost database",
  async () => {
    const { cli, postgres, finish } = await startServers();
    const ports = [await freePort(HOST), await freePort(HOST)];
    const query = await startPrometheus(ports);
    const firing = (name: string) => query(`ALERTS{alertname="${name}", alertstate="firing"}`);
    for (const [index, role] of ['scheduler', 'fetcher'].entries())
      cli.start(role, '--metrics-port', String(ports[index]));
    const web = await serveWeb({ hosts: 2, pages: 3 });
    await cli.run('crawl', ...web.seeds, '--name', 'c', '--delay', '0', '--detach');

    await expect.poll(() => firing('CrawlfleetRoleMissing')).toMatchObject([{ role: 'parser' }]);
    const [browsers, fetchers, parsers] = read('kubernetes/autoscaling.yaml').match(/(?<=query: ).*/g)!;
    await expect.poll(() => query(`${parsers} >= 2`)).toHaveLength(1);
    expect(await query(fetchers)).toHaveLength(1);
    expect(await query(browsers)).toEqual([{ value: 0 }]);
    // Two pages are no backlog to warn of, even with no parser.
    expect(await query(/(?<=ParsersBehind\s+expr: ).*/.exec(read('prometheus/alerts.yml'))![0])).toEqual([]);

    cli.start('parser');
    await finish('c');
    await expect.poll(() => query('ALERTS')).toEqual([]);

    await postgres.down();
    await expect.poll(() => firing('CrawlfleetServerAway')).toMatchObject([{ dependency: 'database' }]);
    // A zero here would scale the fleet down.
    await expect.poll(() => query(`${parsers} or ${fetchers} or ${browsers}`)).toEqual([]);
  },
);

test('a scrape names a database that never answers', async () => {
  const database = { query: () => new Promise(() => {}) } as unknown as Database;
  const text = await (await createMetrics()).render({ database, queues: localQueues(silentLog) });
  expect(text.match(/^crawlfleet_(dependency_up|queue_jobs|backlog_pages).*/gm)).toEqual([
    'crawlfleet_dependency_up{dependency="database"} 0',
    'crawlfleet_dependency_up{dependency="queues"} 1',
    'crawlfleet_queue_jobs{queue="fetch"} 0',
    'crawlfleet_queue_jobs{queue="render"} 0',
  ]);
});
