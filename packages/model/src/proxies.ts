import type { Problem } from './errors.ts';

/** What a fetcher has last found of one of a crawl's proxies. */
export interface ProxyNews {
  /** In the setting `proxy`. */
  position: number;
  /** Its URL, without credentials. */
  name: string;
  /** Null if it answered. */
  problem: Problem | null;
}

/** Proxy services often put their key in the user name, so that goes too. */
export const withoutProxyCredentials = (url: string): string => url.replace(/\/\/.*@/, '//***@');
