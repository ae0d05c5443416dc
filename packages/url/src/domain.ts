import { getDomain, parse } from 'tldts';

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

const PRIVATE_SUFFIX = /(?:^|\.)localhost$|\.(?:test|example|invalid|local|internal|lan)$/;

/** Whether a name is an address or ends in a top-level domain, as that of a file seldom does. */
export function looksLikeHost(name: string): boolean {
  const { isIp, isIcann } = parse(name);
  return Boolean(isIp) || PRIVATE_SUFFIX.test(name) || (Boolean(isIcann) && name.includes('.'));
}
