import type { Metadata } from '@crawlfleet/model';
import type { Tree } from '../tree/parse.ts';
import { readByline } from './byline.ts';
import { asThing, creditInMeta, creditsIn } from './declared.ts';
import { readJsonLd } from './json-ld.ts';
import { readMicrodata } from './microdata.ts';
import { scan } from './scan.ts';

/** The namespaces of ogp.me, and that of products. */
const OPEN_GRAPH = /^(?:og|article|book|music|product|profile|video):/;

/** `faults` are sentences that say what was left out. */
export function readMetadata({ document, limit }: Tree, url: string): { metadata: Metadata; faults: string[] } {
  const faults = new Set(limit === undefined ? [] : [`Metadata was read only from the start, since ${limit}.`]);
  const page = scan(document.children);
  const jsonLd = readJsonLd(page.jsonLd, faults);
  const microdata = readMicrodata(page, URL.parse(page.base ?? '', url)?.href ?? url, faults);
  const openGraph = Object.fromEntries([...page.meta].filter(([key]) => OPEN_GRAPH.test(key)));

  const [linked, marked] = [creditsIn(jsonLd), creditsIn(microdata.map(asThing))];
  const shown = readByline(document.children, page.title);
  // The surest first.
  const credits = [linked.work, marked.work, creditInMeta(page.meta), shown, linked.page, marked.page];
  const author = credits.find((credit) => credit.author)?.author ?? null;
  const published = credits.find((credit) => credit.published)?.published ?? null;
  return { metadata: { author, published, jsonLd, microdata, openGraph }, faults: [...faults] };
}
