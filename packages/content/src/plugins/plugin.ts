import type { CheerioAPI } from 'cheerio';
import type { Json } from '@crawlfleet/model';
import type { FormOptions, FormRequest, FormValues } from '../forms/types.ts';

/** A response, as a hook sees it. `text`, `$` and `json()` cost nothing until they are used. */
export interface PluginPage {
  readonly url: string;
  /** That of its request. */
  readonly method: string;
  readonly status: number;
  /** By lower-case name. The values of a repeated header are joined with commas. */
  readonly headers: Readonly<Record<string, string>>;
  /** Without its parameters, such as `text/html`. */
  readonly contentType: string | null;
  readonly depth: number;
  /** What the link or request that led here was given, or else `{}`. */
  readonly userData: Readonly<Record<string, Json | undefined>>;
  /** Without its content coding. */
  readonly body: Uint8Array;
  /** The body, decoded by its charset. */
  readonly text: string;
  /** The document, in cheerio. */
  readonly $: CheerioAPI;
  /** Throws if the body is not JSON. The type is the caller's word: nothing checks it. */
  json<Value = unknown>(): Value;
  /** The request that a browser would send for a form with these values filled in. Throws if there is no such form. */
  form(selector: string, values?: FormValues, options?: FormOptions): FormRequest;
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

type Scalar = string | number | boolean;

/** It may have one of `json`, `form` and `body`. */
export interface PluginRequest {
  /** It may be relative to the page. */
  url: string | URL;
  /** GET, POST, PUT, PATCH or DELETE. By default POST if it has a body, and otherwise GET. */
  method?: string;
  json?: unknown;
  form?: Record<string, Scalar | Scalar[] | undefined> | URLSearchParams;
  body?: string | Uint8Array;
  headers?: Record<string, Scalar | undefined> | Headers;
  /** Any JSON, which the answer's hooks get as `page.userData`. */
  userData?: object;
  /** Among its host's URLs, the highest goes first. A plain link has 0. */
  priority?: number;
}

/** What to fetch: a found link, any URL, which may be relative to the page, or a request. */
export type PluginLink = string | URL | (PluginRequest & Partial<Omit<FoundLink, 'url'>>);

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
