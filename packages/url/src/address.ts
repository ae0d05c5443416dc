import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

// Desktop proxies resolve every name into this range, so it is private only where a URL spells it out.
const FAKE_IP_RANGE = '198.18.0.0/15';

const PRIVATE_IPV4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '224.0.0.0/3',
].map((range) => ipaddr.IPv4.parseCIDR(range));

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

// Mapped, translated, NAT64 (RFC 6052), 6to4 (RFC 3056) and Teredo (RFC 4380, which inverts the bits).
const IPV4_CARRIERS = [
  { range: ipaddr.IPv6.parseCIDR('::ffff:0:0/96'), offset: 12, mask: 0 },
  { range: ipaddr.IPv6.parseCIDR('::ffff:0:0:0/96'), offset: 12, mask: 0 },
  { range: ipaddr.IPv6.parseCIDR('64:ff9b::/96'), offset: 12, mask: 0 },
  { range: ipaddr.IPv6.parseCIDR('2002::/16'), offset: 2, mask: 0 },
  { range: ipaddr.IPv6.parseCIDR('2001::/32'), offset: 12, mask: 0xff },
];

/** Whether an IP address, however it is written, leads anywhere but the public internet. False for a host name. */
export function isPrivateAddress(ip: string): boolean {
  return verdicts.memo(ip);
}

// It is asked for each response.
const verdicts = new LRUCache<string, boolean>({ max: 1000, memoMethod: isPrivate });

function isPrivate(ip: string): boolean {
  const address = parseAddress(ip);
  if (!address) return false;
  const target = destinationOf(address);
  return target instanceof ipaddr.IPv4 ? PRIVATE_IPV4.some((range) => target.match(range)) : !target.match(GLOBAL_IPV6);
}

/** Whether a URL's host is itself an address that the guard refuses. */
export function isPrivateLiteral(host: string): boolean {
  return isPrivateAddress(host) || isInRange(host, FAKE_IP_RANGE);
}

/** Whether the guard lets a request for `host`, which is not a typed seed's, go to this address. */
export function isAllowedAddress(
  host: string,
  ip: string,
  { allowPrivate, allowAddress }: { allowPrivate: boolean; allowAddress: string[] },
): boolean {
  if (allowPrivate || !(isPrivateAddress(ip) || isPrivateLiteral(host))) return true;
  return allowAddress.some((range) => isInRange(ip, range));
}

export function isCidr(text: string): boolean {
  return ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text);
}

/** An IPv4 range also holds the IPv6 spellings of its addresses. */
export function isInRange(ip: string, cidr: string): boolean {
  const address = parseAddress(ip);
  if (!address) return false;
  const [start, bits] = ipaddr.parseCIDR(cidr);
  return [address, destinationOf(address)].some((form) => form.kind() === start.kind() && form.match(start, bits));
}

function parseAddress(text: string): Address | null {
  const bare = text.replace(/^\[|\]$|%.*/g, '');
  // The URL parser knows the octal, hexadecimal and short forms that resolvers accept.
  const host = URL.parse(bare.includes(':') ? `http://[${bare}]` : `http://${bare}`)?.hostname ?? '';
  if (host.startsWith('[')) return ipaddr.IPv6.parse(host.slice(1, -1));
  return /^\d+(?:\.\d+){3}$/.test(host) ? ipaddr.IPv4.parse(host) : null;
}

function destinationOf(address: Address): Address {
  if (address instanceof ipaddr.IPv4) return address;
  const carrier = IPV4_CARRIERS.find(({ range }) => address.match(range));
  if (!carrier) return address;
  const bytes = address.toByteArray().slice(carrier.offset, carrier.offset + 4);
  return new ipaddr.IPv4(bytes.map((byte) => byte ^ carrier.mask));
}
