import type { Source } from '@crawlfleet/export';
import type { ReportKind } from '@crawlfleet/model';
import { admissionRules } from '@crawlfleet/rules';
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

/** Names the settings with which the report would cover more. */
export async function adviceOn(source: Source, site: Site, kind: ReportKind): Promise<string[]> {
  const { sitemaps, checkLinks } = source.crawl.settings;
  if (kind === 'orphans' && !sitemaps) return ['Only a crawl with --sitemaps finds orphans.'];
  if (kind === 'broken' && !checkLinks && (await wouldCheckMore(source, site)))
    return ['A crawl with --check-links also checks links that leave the scope.'];
  return [];
}
