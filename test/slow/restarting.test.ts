import { expect, test } from 'vitest';
import { commandLine, parseLines } from '../support/cli.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

test('goes on after SIGKILL and Ctrl-C with new settings, and answers a second terminal meanwhile', async () => {
  const web = await serveWeb({ hosts: 2, pages: 1500 });
  const cli = commandLine();
  const killed = cli.start('crawl', ...web.seeds, '--name', 'c', '--delay', '50ms', '--timeout', '1h');
  await expect.poll(() => web.distinct).toBeGreaterThan(30);
  const [status, found] = await Promise.all([cli.status('c'), cli.run('search', 'harbour', '--json')]);
  expect(status).toMatchObject({ state: 'running', counts: { failed: 0 } });
  expect(parseLines(found)[0].title).toBe('Harbour 0');
  await killed.stop('SIGKILL');

  // The lost leases have an hour to run, so this moves only if it sees that their owner is dead.
  const interrupted = cli.start('crawl', '--name', 'c');
  const before = web.distinct;
  await expect.poll(() => web.distinct).toBeGreaterThan(before + 10);
  const { status: exit, stdout, stderr } = await interrupted.stop('SIGINT');
  expect([exit, stdout]).toEqual([130, expect.stringContaining('crawlfleet crawl --name c')]);
  expect(parseLines(stderr)[0]).toMatchObject({ level: 30, crawl: 'c' });

  const repeats = web.repeats;
  expect(await cli.run('crawl', ...web.seeds, '--name', 'c', '--delay', '0', '--connections-per-host', '4')).toContain(
    '3,000 done',
  );
  expect(web.repeats).toBe(repeats);
  expect(repeats).toBeLessThanOrEqual(2 * 41);
  expect(titlesAndDepths(await cli.rows('c'))).toEqual(web.expected([0, 1500]));
  expect(await cli.run('crawl', '--name', 'c')).toMatch(/finished on .*recrawl c/s);
});
