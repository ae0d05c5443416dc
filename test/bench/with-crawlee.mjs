// node with-crawlee.mjs FOLDER SEEDS, where FOLDER has @crawlee/cheerio installed. It keeps only titles, in memory.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const [folder, seeds] = process.argv.slice(2);
const crawlee = createRequire(path.resolve(folder, 'package.json'))('@crawlee/cheerio');
crawlee.log.setLevel(crawlee.LogLevel.ERROR);
crawlee.Configuration.getGlobalConfig().set('persistStorage', false);

const titles = new Map();
const crawler = new crawlee.CheerioCrawler({ minConcurrency: 64, maxConcurrency: 64, respectRobotsTxtFile: true });
crawler.router.addDefaultHandler((page) => {
  titles.set(page.request.url, page.$('title').text());
  return page.enqueueLinks({ strategy: 'all' });
});
await crawler.run(fs.readFileSync(seeds, 'utf8').split('\n'));
