import type { Source } from '@crawlfleet/export';
import { IdSet } from '@crawlfleet/queries';
import { chainsOf } from './chains.ts';
import { select } from './select.ts';
import { walkSite, type Site } from './site.ts';

/** The site's pages that are no seeds, and to which no other page links, either directly or through redirects. */
export async function findOrphans(source: Source): Promise<{ site: Site; orphans: IdSet }> {
  const documents = await select(source, 'documents');
  const redirected = await select(source, 'redirectedPages');
  const linked = new IdSet();
  const site = await walkSite(source, ({ urlId, links }) => {
    // A page that redirects by a script may have other links after its target.
    const held = documents.has(urlId) ? links : redirected.has(urlId) ? links.slice(1) : [];
    for (const id of held) if (id !== urlId) linked.add(id);
  });
  for (const id of site.seeds) linked.add(id);
  for (const selection of ['redirects', 'stripped'] as const) {
    for await (const chains of chainsOf(source, await select(source, selection, linked))) {
      for (const { end } of chains) linked.add(end.id);
    }
  }
  const orphans = new IdSet();
  for (const id of documents) if (site.urls.has(id) && !linked.has(id)) orphans.add(id);
  return { site, orphans };
}
