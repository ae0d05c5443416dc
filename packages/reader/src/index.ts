export { decode as decodeText } from './charset/decode.ts';
export { decodeContent } from './content-coding.ts';
export { contentOf, decodePage, openBody } from './decode-page.ts';
export { routeOptionsOf, type RouteOptions } from './hash-routes.ts';
export { baseUrl, LinkResolver, MAX_LINKS } from './links.ts';
export { isListing, readPage, type ReadSettings } from './read-page.ts';
export { dropSessionIds } from './session-ids.ts';
export { collapseSpaces, cutText } from './text.ts';
export { TrapWatch, type Trap } from './traps.ts';
