import { isOver, parseSeeds, startCrawl, startRecrawl, waitFor, type Context, type Crawl } from '@crawlfleet/client';
import { messageOf, type Settings } from '@crawlfleet/model';
import { SAMPLE_PLUGIN } from './plugin.ts';
import type { SampleWeb } from './sample-web.ts';
import { MEMBER } from './small-sites.ts';

/** Starts a crawl for each thing that the demo shows. It gives the one whose site changes. */
export async function startSampleCrawls(context: Context, web: SampleWeb, hasBrowser: boolean): Promise<Crawl> {
  const start = (name: string, seeds: string[], settings: Partial<Settings>): Promise<Crawl> =>
    startCrawl(context, {
      name,
      seeds: parseSeeds('local', seeds),
      settings: { delay: 250, retries: 2, allowPrivate: true, ...settings },
    });
  const plugin = SAMPLE_PLUGIN.name;
  if (hasBrowser) await start('tides', [web.tides], { render: 'always', screenshots: true, click: ['#more'] });
  await start('ferries', [web.ferries], { proxy: web.proxies });
  const loginField = Object.entries(MEMBER).map(([name, value]) => `${name}=${value}`);
  await start('club', [web.club], { login: `${web.club}sign-in`, loginField });
  const shop = await start('shop', [web.shop], { plugin, webhook: web.receiver });
  // The newest crawl is listed first.
  await start('demo', web.seeds, { plugin, sitemaps: true, documents: true });
  return shop;
}

export async function recrawlWhenFinished(context: Context, crawl: Crawl, signal: AbortSignal): Promise<void> {
  try {
    await waitFor(context, crawl, isOver, { signal });
    if (!signal.aborted) await startRecrawl(context, crawl);
  } catch (error) {
    // The user may have deleted it meanwhile, which is no reason to end the demo.
    context.log.warn({ crawl: crawl.name }, `The demo did not recrawl. ${messageOf(error)}`);
  }
}

/** What there is to see, and the path of its page. */
export function sampleTour(web: SampleWeb, hasBrowser: boolean): [string, string][] {
  return [
    ['Reports', '/crawls/demo/reports/broken'],
    ['Duplicates', '/crawls/demo/reports/duplicates'],
    ["A plug-in's items", '/crawls/demo/items'],
    ["A page's links and Markdown", `/crawls/demo/why?url=${web.seeds[0]}guide/1`],
    ['Documents', '/crawls/demo/documents'],
    ['Changes, with diffs', '/crawls/shop/changes'],
    ['Webhook deliveries', '/crawls/shop/webhook'],
    ['A crawl that signs in', '/crawls/club'],
    ['Proxies, one of them dead', '/crawls/ferries'],
    ...(hasBrowser ? [['Screenshots and clicks', '/crawls/tides/screenshots'] as [string, string]] : []),
    ['A box to scrape one URL', '/scrape'],
  ];
}
