// In a rendered app, `#/path` and `#!path` name pages of their own.
import { unescape } from 'node:querystring';
import type { Capture } from '@crawlfleet/model';
import { routeOf, type UrlOptions } from '@crawlfleet/url';

export type RouteOptions = Pick<UrlOptions, 'keepsRoute' | 'stripRouteParam'>;

/** `<h2 id="setup"><a href="#/guide?id=setup">`, as a browser writes it. */
const LINKED_HEADING =
  /<h[1-6](?=\s)[^<>]{0,200}?\sid="([^"]*)"[^<>]{0,200}>\s*<a(?=\s)[^<>]{0,200}?\shref="[^"#]*(#[^"?]*)\?id=([^"&]*)"/g;

/** How the links of a capture are to be resolved. */
export function routeOptionsOf({ url, dom }: Capture): RouteOptions {
  if (dom === undefined) return {};
  return { keepsRoute: true, stripRouteParam: namesHeadingsById(url, dom) ? ['id'] : [] };
}

/** The fragment is taken, so docsify names a heading by `?id=`. Elsewhere that parameter may well name a product. */
function namesHeadingsById(url: string, dom: string): boolean {
  const pathOf = (route: string): string => unescape(route.split('?', 1)[0]!).replace(/^#!?\/?|\.md$/g, '');
  const ownPath = pathOf(routeOf(url));
  for (const [, id = '', route = '', value = ''] of dom.matchAll(LINKED_HEADING)) {
    if (unescape(value) === unescape(id) && pathOf(route) === ownPath) return true;
  }
  return false;
}
