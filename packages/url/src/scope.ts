import { domainOf, siteOf } from './domain.ts';
import { hostOf, withoutFragment } from './url.ts';

/** The prefix, host and domain that a seed brings into scope. Scheme and port play no part. */
export interface Root {
  domain: string;
  site: string;
  folder: string;
}

export function pathOf(normalUrl: string): string {
  const start = normalUrl.indexOf('/', normalUrl.indexOf('//') + 2);
  const query = normalUrl.indexOf('?', start);
  return withoutFragment(normalUrl.slice(start, query === -1 ? undefined : query));
}

/** A last segment with a dot is taken for a file, and one without for a folder. */
export function rootOf(seed: string): Root {
  const host = hostOf(seed);
  const path = pathOf(seed);
  const name = path.slice(path.lastIndexOf('/') + 1);
  const folder = name === '' || name.includes('.') ? path.slice(0, path.length - name.length) : `${path}/`;
  return { domain: domainOf(host), site: siteOf(host), folder };
}

const MAX_FOLDER_DEPTH = 32;

/** The folders whose prefix scope holds a URL, from `/` down. */
export function foldersOf(normalUrl: string): string[] {
  const path = pathOf(normalUrl).replace(/\/?$/, '/');
  const folders = Array.from(path.matchAll(/\//g), ({ index }) => index)
    .slice(0, MAX_FOLDER_DEPTH)
    .map((slash) => path.slice(0, slash + 1));
  return [...folders, rootOf(normalUrl).folder];
}
