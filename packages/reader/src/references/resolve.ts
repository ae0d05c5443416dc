import type { Capture } from '@crawlfleet/model';
import { routeOf } from '@crawlfleet/url';
import { routeOptionsOf } from '../hash-routes.ts';
import { LinkResolver } from '../links.ts';
import type { DocumentReferences } from './documents.ts';
import type { Reference } from './scan-references.ts';

export type ResolvedReference = Omit<Reference, 'value'> & { url: string };

/** An embed that is blank or only a fragment loads nothing, whatever the base. */
const LOADS_NOTHING = /^[\t\n\f\r ]*(?:#|$)/;

export const isEmbed = ({ kind }: Pick<Reference, 'kind'>): boolean => kind === 'asset' || kind === 'frame';

/** Gives normal URLs, in order, and counts the references that are past a limit. Only HTTP and HTTPS are kept. */
export function resolveReferences(
  documents: DocumentReferences[],
  capture: Capture,
  stripParam: string[],
): { resolved: ResolvedReference[]; refused: number } {
  const resolved: ResolvedReference[] = [];
  const embedded = new Set<string>();
  const ownUrl = capture.url.slice(0, capture.url.length - routeOf(capture.url).length);
  const routes = routeOptionsOf(capture);
  // One resolver for each charset, and not for each document, so that many inline frames share one limit.
  const resolvers = new Map<string, LinkResolver>();
  for (const { base, charset, references, isSecondary } of documents) {
    if (!resolvers.has(charset)) resolvers.set(charset, new LinkResolver(base, charset, stripParam, routes));
    const resolver = resolvers.get(charset)!;
    const urls = new Map<string, string | null>();
    for (const { value, kind, rel, text } of references) {
      const isAsset = kind === 'asset';
      if ((isAsset && LOADS_NOTHING.test(value)) || (isSecondary && !isEmbed({ kind }))) continue;
      // A hash route names a page, and never a file.
      const reference = isAsset ? value.split('#', 1)[0]! : value;
      if (!urls.has(reference)) urls.set(reference, resolver.resolve(reference, base));
      const url = urls.get(reference)!;
      if (url === null || (isAsset && url === ownUrl) || (isSecondary && embedded.has(url))) continue;
      if (isEmbed({ kind })) embedded.add(url);
      resolved.push({ url, kind, rel, text });
    }
  }
  return { resolved, refused: [...resolvers.values()].reduce((sum, { refused }) => sum + refused, 0) };
}
