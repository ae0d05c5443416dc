// node with-crawlee-browser.mjs FOLDER CHROMIUM SEEDS, where FOLDER has @crawlee/playwright and playwright installed.
// It prints each URL's title, as JSON.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const [folder, executablePath, seeds] = process.argv.slice(2);
const crawlee = createRequire(path.resolve(folder, 'package.json'))('@crawlee/playwright');
crawlee.log.setLevel(crawlee.LogLevel.OFF);
crawlee.Configuration.getGlobalConfig().set('persistStorage', false);

// Chromium would otherwise look up its own services' names.
const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*'];
const crawler = new crawlee.PlaywrightCrawler({
  minConcurrency: 8,
  maxConcurrency: 8,
  respectRobotsTxtFile: true,
  launchContext: { launchOptions: { executablePath, args } },
});
const titles = {};
crawler.router.addDefaultHandler(async (context) => {
  // Like crawlfleet, it is not told which element to wait for.
  await context.page.waitForLoadState('networkidle');
  titles[context.request.url] = await context.page.title();
  await context.enqueueLinks({ strategy: 'all' });
});
await crawler.run(fs.readFileSync(seeds, 'utf8').split('\n'));
console.log(JSON.stringify(titles));
