// How kinds are stored. `urls.kind` is what a URL is to be fetched as, and `pages.kind` what it was last fetched as.
// The two differ only while it waits to be fetched again.
import { KINDS, URL_KINDS, type KindPolicy } from '@crawlfleet/model';

/** An SQL condition. `kind` is an expression. */
export function kindHas(kind: string, policy: keyof KindPolicy): string {
  const names = URL_KINDS.filter((name) => KINDS[name][policy]).map((name) => `'${name}'`);
  return `${kind} IN (${names.join(', ')})`;
}

/** Of `urls u` and `pages p`. */
export const ROW_KIND = 'coalesce(p.kind, u.kind)';
