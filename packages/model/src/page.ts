import type { LinkHint } from './link-hints.ts';
import type { Problem } from './errors.ts';
import type { RequestDetails } from './request-details.ts';
import type { CharsetSource, Json } from './rows.ts';

/** A page's own way to send its visitors on. A refresh counts only on a seed. */
export interface PageRedirect {
  url: string;
  by: 'script' | 'refresh';
}

/** What a parser read from one capture. */
export interface ParsedPage {
  title: string | null;
  description: string | null;
  charset: string | null;
  charsetSource: CharsetSource | null;
  /** Distinct URLs in their normal form, in document order. Empty under `nofollow`. */
  links: string[];
  /** By URL, for the few links that have one. */
  linkHints?: ReadonlyMap<string, LinkHint>;
  /** By URL, for the links to which a plug-in gave more than that. */
  requests?: ReadonlyMap<string, RequestDetails>;
  /** Its URL is also in `links`. */
  redirect?: PageRedirect;
  /** The target of a refresh without a delay, even under `nofollow`. */
  refresh?: string;
  /** Some link may have a `#fragment`. */
  hasFragmentLinks?: true;
  hasUnrunScripts?: true;
  /** The children of a sitemap index, or those that a page names. */
  sitemaps: string[];
  isSitemapIndex?: boolean;
  feeds: string[];
  /** What it embeds, under `--assets`: distinct URLs in their normal form. */
  assets: string[];
  /** Links past the limits on URLs and host names. */
  refusedLinks: number;
  canonical: string | null;
  lang: string | null;
  noindex: boolean;
  nofollow: boolean;
  /** Scripts, but next to no text and no links. */
  needsJavaScript: boolean;
  /** It was read from a browser's DOM. */
  rendered?: boolean;
  /** It is a bot challenge, and not the page. */
  challenge?: Problem;
  /** It sets a cookie, and asks at once to be loaded again. */
  reloads?: boolean;
  /** Cut at --max-size, as sent or once inflated. */
  truncated: boolean;
  /** `sha1:` and the hex digest of the body without its content coding. */
  digest: string;
  /** A short hash of the title and the visible text, which tells a changed page from changed markup. */
  textHash: string;
  fields: Record<string, string[]> | null;
  /** What a plug-in's `extract` gave, or why a hook failed. */
  data?: Json;
  dataError?: string | null;
  /** The URL pattern whose earlier pages this one is near-identical to. */
  trapPattern?: string | null;
}

/** What a reader would notice of a page. It takes a tree, so only a revisit whose bytes differ has one. */
export interface Appearance {
  hash: string;
  /** It reads as a site's "not found" page. */
  isNotFound: boolean;
}

/** The protocol's limit for a sitemap, once inflated. It holds whatever --max-size is. */
export const MAX_SITEMAP_BYTES = 50 * 2 ** 20;
