import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { page, serveSite } from '../support/site.ts';

test('a config file starts a crawl and changes it, and the command line wins', async () => {
  const site = await serveSite({ '/': page('Home', '/a', '/b', '/c'), '*': page('Other') });
  const cli = commandLine();
  const config = {
    name: 'c',
    seeds: [site.seed],
    delay: 0,
    maxPages: 1,
    exclude: '/a',
    sitemaps: true,
    extract: 't=title',
  };
  fs.writeFileSync(path.join(cli.folder, 'crawl.json'), JSON.stringify(config));

  await cli.run('crawl', '--config', 'crawl.json', '--max-pages', '2', '--exclude', '/[bc]$', '--no-sitemaps');
  expect(site.paths()).toEqual(['/', '/a']);
  expect((await cli.rows('c'))[0].fields).toEqual({ t: ['Home'] });

  await cli.run('crawl', `${site.origin}/c`, '--config', 'crawl.json', '--name', 'other', '--no-sitemaps');
  expect(site.paths()).toEqual(['/', '/a', '/c']);

  const { stdout, stderr } = await cli.attempt('set', 'c', '--config', 'crawl.json');
  expect(stdout).toContain('Changed --exclude, --max-pages, --sitemaps of c.');
  expect(stderr).toContain('crawl.json: `set` does not use seeds.');

  expect(await cli.attempt('crawl', '--config', 'absent.json')).toMatchObject({
    status: 2,
    stderr: 'crawlfleet: absent.json does not exist.\n',
  });
});
