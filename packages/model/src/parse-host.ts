import { hostOf, parseSeed } from '@crawlfleet/url';
import { UsageError } from './errors.ts';

const PORT = /^(?:\w+:\/\/)?(?:[^/]*@)?(?:\[.*\]|[^/:]+):0*(\d+)(?:[/?#]|$)/;

/** A host as `hostOf` gives it, from a name, an address or a whole URL as a person types it, and any port that was typed. */
export function parseHostAndPort(text: string): { host: string; port: string | undefined } {
  const typed = text.trim();
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(typed);
  const url = parseSeed(typed.includes('://') ? typed : `http://${isBareIpv6 ? `[${typed}]` : typed}`);
  if (typeof url === 'string' && !typed.startsWith('/')) return { host: hostOf(url), port: PORT.exec(typed)?.[1] };
  throw new UsageError('bad_host', 'This is not a host; write a name such as example.org, or an IP address.', 'host');
}

/** For a ban, a filter or a setting, which would take in more than was asked for if the port were dropped. */
export function parseHost(text: string): string {
  const { host, port } = parseHostAndPort(text);
  if (port === undefined) return host;
  const message = `Port ${port} cannot be chosen on its own: a host includes all its ports. For all of them, write ${host}.`;
  throw new UsageError('bad_host', message, 'host');
}
