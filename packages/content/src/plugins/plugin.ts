import type { CheerioAPI } from 'cheerio';

/** A response, as a hook sees it. `text`, `$` and `json()` cost nothing until they are used. */
export interface PluginPage {
  readonly url: string;
  readonly status: number;
  /** By lower-case name. The values of a repeated header are joined with commas. */
  readonly headers: Readonly<Record<string, string>>;
  /** Without its parameters, such as `text/html`. */
  readonly contentType: string | null;
  readonly depth: number;
  /** Without its content coding. */
  readonly body: Uint8Array;
  /** The body, decoded by its charset. */
  readonly text: string;
  /** The document, in cheerio. */
  readonly $: CheerioAPI;
  /** Throws if the body is not JSON. The type is the caller's word: nothing checks it. */
  json<Value = unknown>(): Value;
}

/** A link that the crawl would follow if there were no `links` hook. */
export interface FoundLink {
  /** Absolute, and in its normal form. */
  url: string;
  /** What it is taken to lead to. */
  kind: 'page' | 'sitemap' | 'feed';
  /** The `rel` attribute in lower case, or ''. */
  rel: string;
  /** The anchor's text, or ''. */
  text: string;
}

/** A link to follow: a found one, or any URL, which may be relative to the page. */
export type PluginLink = string | URL | (Pick<FoundLink, 'url'> & Partial<FoundLink>);

export interface Plugin<Data = unknown> {
  /** Letters, digits, `.`, `_` and `-`. A crawl knows its plug-in by this name. */
  name: string;
  /** Gives the row's `data`: any JSON, or nothing. */
  extract?(page: PluginPage): Data | Promise<Data>;
  /** Gives the links to follow, which the crawl's rules still judge. Giving nothing keeps those that were found. */
  links?(page: PluginPage, found: FoundLink[]): PluginLink[] | undefined | Promise<PluginLink[] | undefined>;
}

export const HOOKS = ['links', 'extract'] as const;
export type HookName = (typeof HOOKS)[number];

/** Only gives the plug-in its types: a plain object does too. `Own` is what else its methods read from `this`. */
export function definePlugin<Data, Own = object>(
  plugin: Plugin<Data> & { [Key in keyof Own]: Own[Key] } & ThisType<Own & { name: string }>,
): Plugin<Data> {
  return plugin;
}
