import { VERSION } from './build.ts';
import type { Settings } from './settings.ts';

const PRODUCT = 'crawlfleet';

export function userAgentOf({ userAgent, contact }: Pick<Settings, 'userAgent' | 'contact'>): string {
  const agent = userAgent ?? `${PRODUCT}/${VERSION}`;
  return contact === null ? agent : `${agent} (+${contact.replace(/[()\\]/g, '\\$&')})`;
}

/** The name by which robots.txt and robots directives address this crawler, in lower case. */
export function productTokenOf({ userAgent }: Pick<Settings, 'userAgent'>): string {
  return /^[\w-]+/.exec(userAgent ?? PRODUCT)?.[0].toLowerCase() ?? PRODUCT;
}
