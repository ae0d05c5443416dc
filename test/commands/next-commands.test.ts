import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { quickCommandLine } from '../support/fleet.ts';
import { page, serveSite } from '../support/site.ts';

test('the export that a summary suggests does not overwrite the file of seeds', async () => {
  const site = await serveSite({ '/': page('Home') });
  const cli = await quickCommandLine();
  fs.writeFileSync(path.join(cli.folder, 'sites.csv'), `url\n${site.seed}\n`);
  expect(await cli.run('crawl', '--seeds', 'sites.csv', '--name', 'sites')).toContain('--output sites-2.csv');
});
