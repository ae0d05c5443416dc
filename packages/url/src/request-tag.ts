// A crawl knows a request other than a GET by its URL and a tag, such as `https://shop.example/more#POST-1f0c…`. The tag
// is a fragment that no normal form has, so keys, links, referrers and file names tell two POSTs apart as they do two URLs.
import { hash } from 'node:crypto';
import { withoutFragment } from './url.ts';

const TAG = /#[A-Z]+-[\da-f]{16}$/;

export function withRequestTag(normalUrl: string, method: string, body: Uint8Array = new Uint8Array()): string {
  return method === 'GET' ? normalUrl : `${withoutFragment(normalUrl)}#${method}-${hash('sha256', body).slice(0, 16)}`;
}

/** With its `#`. Empty for a GET. */
export function requestTagOf(url: string): string {
  return (url.includes('#') && TAG.exec(url)?.[0]) || '';
}

export function withoutRequestTag(url: string): string {
  return requestTagOf(url) ? withoutFragment(url) : url;
}
