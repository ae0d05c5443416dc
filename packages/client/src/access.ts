import { isIP } from 'node:net';
import { settingReachingPrivate, UsageError, type Settings } from '@crawlfleet/model';
import { hostOf, isPrivateLiteral } from '@crawlfleet/url';

/**
 * Who asks. A `local` caller is a command or a program on this machine, whose seeds may have private addresses.
 * A caller over the network is `public`, or `private` where the operator lets its crawls reach any address.
 */
export type Access = 'local' | 'public' | 'private';

const NEEDS_FLAG = 'Private addresses need `serve --allow-private`.';

export function authorizeSettings(access: Access, settings: Partial<Settings>): void {
  const field = access === 'public' && settingReachingPrivate(settings);
  if (field) throw new UsageError('private_address', NEEDS_FLAG, field);
  if (access === 'public' && settings.webhook && isPlainlyPrivate(new URL(settings.webhook).hostname)) {
    throw new UsageError('private_address', NEEDS_FLAG, 'webhook');
  }
}

/** Whether a seed or a webhook that this caller gives may have a private address. */
export const isTrusted = (access: Access): boolean => access !== 'public';

/** A name that resolves to a private address is refused later, when it is connected to. */
function isPlainlyPrivate(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  return isIP(host) ? isPrivateLiteral(host) : /(?:^|\.)localhost\.?$/.test(host);
}

export function authorizeSeed(access: Access, url: string, number: number): void {
  if (access === 'public' && isPlainlyPrivate(hostOf(url)))
    throw new UsageError('private_address', `Seed ${number} is private. ${NEEDS_FLAG}`, 'seeds');
}
