import { hostOf, parseSeed } from '@crawlfleet/url';
import { UsageError } from './errors.ts';

/** A host as `hostOf` gives it, from a name, an address or a whole URL as a person types it. */
export function parseHost(text: string): string {
  const typed = text.trim();
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(typed);
  const url = parseSeed(typed.includes('://') ? typed : `http://${isBareIpv6 ? `[${typed}]` : typed}`);
  if (typeof url === 'string' && !typed.startsWith('/')) return hostOf(url);
  throw new UsageError('bad_host', 'This is not a host; write a name such as example.org, or an IP address.', 'host');
}
