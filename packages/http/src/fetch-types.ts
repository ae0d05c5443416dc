import type { Capture, Header, Settings } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';
import type { HostCookies } from './cookies.ts';
import type { Endpoint, Proxy } from './proxy.ts';

/** How to reach a server. Requests share a connection only if their routes have the same key. */
export interface Route {
  key: string;
  target: Endpoint;
  proxy: Proxy | null;
  trusted: boolean;
  settings: Settings;
  /** In the TLS handshake, beside HTTP/1.1. */
  offersHttp2: boolean;
}

export interface FetchRequest {
  url: string;
  /** Headers and the proxy are cached by this object's identity: reuse it, and never change it. Of several proxies, the first is used. */
  settings: Settings;
  /** The host of a seed that the user typed, which may have a private address. */
  trusted: boolean;
  /** The origins of the crawl's seeds on this host, which decide whether it gets --header and --cookie, and their credentials. */
  seedOrigins: string[];
  cookies: HostCookies | null;
  validators?: { etag: string | null; lastModified: string | null } | null;
  /** Set for what a page's script, a form or a plug-in sends. Any other is a GET with the usual headers. */
  fromPage?: {
    method: string;
    headers: Header[];
    /** Sent, but left out of the capture. */
    secretHeaders?: Header[];
    body?: Uint8Array;
    /** The jar's `name=value` pairs that the browser has been given. It sends them itself, unless a script deleted them. */
    browserCookies?: ReadonlySet<string>;
  };
  maxSize: number | ((headers: Header[]) => number);
  wantsBody(status: number, headers: Header[]): boolean;
  /** Of a redirect's or an error's body that is not wanted, keeps the part that is read to save the connection. */
  keepsErrorBody?: boolean;
  signal: AbortSignal;
}

export type FetchResult = { capture: Capture; cookiesChanged: boolean } | { failure: FetchFailure };
