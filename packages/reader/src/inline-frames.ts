import { noteHint } from '@crawlfleet/model';
import { baseUrl, hintOf, MAX_LINKS, type LinkResolver, type Links } from './links.ts';
import { Markup } from './markup/markup.ts';
import { scanHtml, type HtmlFacts } from './markup/scan-html.ts';

/** Each level is read once more, so this bounds the time that a page takes. */
const MAX_FRAME_DEPTH = 4;

interface Parent {
  facts: HtmlFacts;
  markup: Markup;
  base: URL;
}

/** Adds the links of the documents in `<iframe srcdoc>`, which take their base from their parent. */
export function addFrameLinks(found: Links, parent: Parent, resolver: LinkResolver, pageUrl: URL, depth = 1): void {
  const { links, linkHints } = found;
  for (const source of parent.facts.inlineFrames) {
    const markup = new Markup(parent.markup.value(source), parent.markup.charset, false);
    const { facts } = scanHtml(markup, 'links');
    const base = baseUrl(parent.base, facts.base && markup.value(facts.base));
    resolver.refused += facts.linksOverLimit;
    for (const raw of facts.links) {
      const url = resolver.resolve(markup.value(raw), base);
      if (url === null) continue;
      const isFirst = !links.has(url);
      if (isFirst && links.size >= MAX_LINKS) {
        resolver.refused++;
        continue;
      }
      noteHint(linkHints, url, hintOf(facts, raw, url, pageUrl), isFirst);
      links.add(url);
    }
    if (depth < MAX_FRAME_DEPTH) addFrameLinks(found, { facts, markup, base }, resolver, pageUrl, depth + 1);
  }
}
