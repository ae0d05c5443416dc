// What a `<link>` element or a Link header leads to.
import { headerValues, type Header, type UrlKind } from '@crawlfleet/model';
import { escapeHighBytes } from './directives.ts';

const FEED_TYPE = /^\s*application\/(?:rss|atom|rdf)\+xml\s*(?:;|$)/i;
const PAGINATION = new Set(['next', 'prev', 'previous']);
const EMBEDS =
  /^(?:stylesheet|(?:mask-|fluid-)?icon|apple-touch-(?:icon|icon-precomposed|startup-image)|manifest|(?:module)?preload)$/;
const LINK_VALUE = /<([^<>]*)>((?:"[^"]*"|[^",<])*)/g;
const LINK_PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))/g;

/** Null for what is never fetched, such as a licence. `attribute` gives a value in lower case, or ''. */
export function kindOfLink(relations: string[], attribute: (name: string) => string): UrlKind | null {
  if (relations.some((relation) => PAGINATION.has(relation))) return 'page';
  if (relations.includes('sitemap')) return attribute('type').includes('html') ? 'page' : 'sitemap';
  if (relations.includes('alternate') && !relations.includes('stylesheet')) {
    if (FEED_TYPE.test(attribute('type'))) return 'feed';
    if (attribute('hreflang') !== '') return 'page';
  }
  return relations.some((relation) => EMBEDS.test(relation)) ? 'asset' : null;
}

/** RFC 8288, section 3. `value` is the reference. */
export function headerLinks(headers: Header[]): { value: string; kind: UrlKind | null; rel: string }[] {
  return headerValues(headers, 'link')
    .flatMap((value) => [...value.matchAll(LINK_VALUE)])
    .map(([, target = '', rest = '']) => {
      const parameters = [...rest.toLowerCase().matchAll(LINK_PARAMETER)];
      const parameter = (wanted: string): string => {
        const [, , quoted, bare] = parameters.find(([, name]) => name === wanted) ?? [];
        return quoted ?? bare ?? '';
      };
      const relations = parameter('rel').trim().split(/\s+/);
      return { value: escapeHighBytes(target), kind: kindOfLink(relations, parameter), rel: relations.join(' ') };
    });
}

export function canonicalFromHeaders(headers: Header[]): string | null {
  return headerLinks(headers).find(({ rel }) => rel.split(' ').includes('canonical'))?.value ?? null;
}

/** The references that lead to one kind of URL. */
export function linksFromHeaders(headers: Header[], kind: UrlKind): string[] {
  return headerLinks(headers).flatMap((link) => (link.kind === kind ? link.value : []));
}
