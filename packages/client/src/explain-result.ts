import type { Crawl } from '@crawlfleet/database';
import { counted } from '@crawlfleet/model';
import {
  countSkippedDocuments,
  countUnrunScripts,
  mostLeftOutHosts,
  someSeeds,
  type CrawlStatus,
} from '@crawlfleet/queries';
import { readableUrl, rootOf } from '@crawlfleet/url';
import type { Context } from './context.ts';
import { followRedirects, traceUrl } from './why/fate.ts';

const MAX_SEEDS_SHOWN = 10;
const MAX_HOSTS_SHOWN = 5;
/** Fewer pages than this for each seed call for an explanation. */
const THIN = 10;

async function explainSeed(context: Context, crawl: Crawl, seed: string): Promise<{ line: string; widens: boolean }> {
  const { fate: why } = await followRedirects(context, crawl, await traceUrl(context, crawl, seed));
  const { scope, fixedScope } = crawl.settings;
  const [from, to] = [rootOf(seed), rootOf(why.url)];
  const isOtherSite = from.site !== to.site;
  const hasLeft = {
    all: false,
    domain: from.domain !== to.domain,
    host: isOtherSite,
    prefix: isOtherSite || !to.folder.startsWith(from.folder),
  };
  const widens = !fixedScope && hasLeft[scope];
  const redirect =
    why.url === seed ? '' : ` redirects to ${readableUrl(why.url)}${widens ? ', which widened the scope' : ''}`;
  return { line: `Seed ${readableUrl(seed)}${redirect}: ${why.sentence}`, widens };
}

/** A page whose rendering failed is counted in the status already. */
function renderHint({ name }: Crawl, { needsJavaScript, renderFailures }: CrawlStatus): string[] {
  const pages = needsJavaScript - renderFailures;
  if (pages <= 0) return [];
  const [seem, them] = pages === 1 ? ['seems', 'it'] : ['seem', 'them'];
  return [
    `${counted(pages, 'page')} ${seem} to need JavaScript. To render ${them} and crawl on: crawlfleet reparse ${name} --render auto`,
  ];
}

async function scriptsHint({ database }: Context, { id, name, settings }: Crawl): Promise<string[]> {
  const pages = settings.assets && settings.render !== 'always' ? await countUnrunScripts(database, id) : 0;
  if (pages === 0) return [];
  return [
    `The scripts of ${counted(pages, 'page')} were not run, and may load files that the crawl lacks. To get those: crawlfleet reparse ${name} --render always`,
  ];
}

async function documentsHint({ database }: Context, crawl: Crawl, { counts }: CrawlStatus): Promise<string[]> {
  const count = crawl.settings.documents || counts.skipped === 0 ? 0 : await countSkippedDocuments(database, crawl.id);
  if (count === 0) return [];
  const [seem, them] = count === 1 ? ['seems to be a document', 'it'] : ['seem to be documents', 'them'];
  return [
    `${counted(count, 'skipped file')} ${seem}. To fetch and read ${them}: crawlfleet crawl --name ${crawl.name} --documents`,
  ];
}

/** A host's count includes the external links that were checked, and URLs that another rule would leave out too. */
async function scopeLines({ database }: Context, crawl: Crawl, { externals }: CrawlStatus): Promise<string[]> {
  const checksLinks = crawl.settings.checkLinks || Object.values(externals).some((count) => count > 0);
  return (await mostLeftOutHosts(database, crawl.id, MAX_HOSTS_SHOWN)).map(({ host, urls, scope }) => {
    const what = `${counted(urls, 'URL')} on ${host}`;
    const fate = checksLinks ? `Outside the scope, and so not crawled as pages: ${what}` : `The scope left out ${what}`;
    return `${fate}; --scope ${scope} covers that host.`;
  });
}

/** Says when a seed widened the scope or pages need a browser or --documents, and why there are so few pages if there are. */
export async function explainResult(context: Context, crawl: Crawl, status: CrawlStatus): Promise<string[]> {
  const { counts, seeds, nofollow } = status;
  const isThin = counts.done < THIN * Math.max(seeds, 1) && (status.reason === null || counts.done === 0);
  const explained = [];
  for (const seed of await someSeeds(context.database, crawl.id, MAX_SEEDS_SHOWN))
    explained.push(await explainSeed(context, crawl, seed));
  const lines = explained.filter(({ widens }) => isThin || widens).map(({ line }) => line);
  lines.push(...renderHint(crawl, status), ...(await documentsHint(context, crawl, status)));
  lines.push(...(await scriptsHint(context, crawl)));
  if (!isThin) return lines;
  if (seeds > explained.length) lines.push(`\`why\` tells of the other ${counted(seeds - explained.length, 'seed')}.`);
  lines.push(...(await scopeLines(context, crawl, status)));
  if (nofollow > 0) lines.push(`${counted(nofollow, 'page')} said nofollow, so those links were not followed.`);
  return lines;
}
