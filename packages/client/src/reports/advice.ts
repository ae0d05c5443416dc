import type { Source } from '@crawlfleet/export';
import { counted, type ReportKind } from '@crawlfleet/model';
import { admissionRules } from '@crawlfleet/rules';
import { hostOf } from '@crawlfleet/url';
import { factsOf, select } from './select.ts';
import type { Site } from './site.ts';

/** Of the links that leave the scope, `--exclude` and `--skip-links` may leave out all. */
async function wouldCheckMore(source: Source, site: Site): Promise<boolean> {
  const judge = admissionRules({ ...source.crawl.settings, checkLinks: true });
  for await (const urls of factsOf(source, await select(source, 'outOfScope', site.urls))) {
    const rules = urls.map(({ url, hint }) => judge({ url, hint, depths: { external: 1 }, nesting: null }, false));
    if (rules.some(({ leftOut }) => leftOut === null)) return true;
  }
  return false;
}

async function nofollowAdvice(source: Source, site: Site): Promise<string[]> {
  const ids = await select(source, 'nofollow', site.urls);
  for await (const [first] of factsOf(source, ids)) {
    if (!first) continue;
    return [
      `The links of ${counted(ids.size, 'page')} marked nofollow were not checked. ` +
        `If the site is yours, a crawl with --ignore-robots ${hostOf(first.url)} checks them.`,
    ];
  }
  return [];
}

/** Names the settings with which the report would cover more. */
export async function adviceOn(source: Source, site: Site, kind: ReportKind): Promise<string[]> {
  const { sitemaps, checkLinks, assets } = source.crawl.settings;
  if (kind === 'orphans' && !sitemaps) return ['Only a crawl with --sitemaps finds orphans.'];
  if (kind !== 'broken') return [];
  const advice = await nofollowAdvice(source, site);
  if (!assets) advice.push('Images, stylesheets and scripts were not checked. A crawl with --assets checks them.');
  if (!checkLinks && (await wouldCheckMore(source, site)))
    advice.push('Links that leave the scope were not checked. A crawl with --check-links checks them.');
  return advice;
}
