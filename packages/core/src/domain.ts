import { getDomain } from 'tldts';
import { UsageError } from './errors.ts';
import { hostOf, parseSeed } from './url.ts';

// Private suffixes count: a.github.io and b.github.io have different owners.
const SUFFIX_OPTIONS = { allowPrivateDomains: true, extractHostname: false, validateHostname: false };

/** The registrable domain. An IP address, a single label or a bare suffix is its own. */
export function domainOf(host: string): string {
  const name = host.endsWith('.') ? host.slice(0, -1) : host;
  return name.startsWith('[') ? name : (getDomain(name, SUFFIX_OPTIONS) ?? name);
}

/** What `example.org` and `www.example.org` have in common. */
export function siteOf(host: string): string {
  return host.startsWith('www.') && host.includes('.', 'www.'.length) ? host.slice('www.'.length) : host;
}

/** A host as `hostOf` gives it, from a name, an address or a whole URL as a person types it. */
export function parseHost(text: string): string {
  const typed = text.trim();
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(typed);
  const url = parseSeed(typed.includes('://') ? typed : `http://${isBareIpv6 ? `[${typed}]` : typed}`);
  if (typeof url === 'string' && !typed.startsWith('/')) return hostOf(url);
  throw new UsageError('bad_host', 'This is not a host; write a name such as example.org, or an IP address.', 'host');
}
