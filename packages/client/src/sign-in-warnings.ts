import type { Crawl } from '@crawlfleet/database';
import { counted, fileCookiesFor, formatCount, readCookieFile, type Settings } from '@crawlfleet/model';
import { commonestRedirectTarget, someSeeds } from '@crawlfleet/queries';
import { isSignInPage } from '@crawlfleet/rules';
import { hostOf, readableUrl } from '@crawlfleet/url';
import type { Context } from './context.ts';

const MAX_SEEDS_CHECKED = 100;

function isSignedIn({ cookie, cookieFile, header }: Settings): boolean {
  return cookie.length > 0 || cookieFile !== null || header.some((line) => /^(?:cookie|authorization):/i.test(line));
}

/** Signs that a crawl with credentials is not signed in. */
export async function signInWarnings(context: Context, crawl: Crawl): Promise<string[]> {
  if (!isSignedIn(crawl.settings)) return [];
  return (await Promise.all([cookieFileWarning(context, crawl), redirectWarning(context, crawl)])).flat();
}

async function cookieFileWarning({ database }: Context, { id, settings }: Crawl): Promise<string[]> {
  if (settings.cookieFile === null) return [];
  const seeds = await someSeeds(database, id, MAX_SEEDS_CHECKED + 1);
  if (seeds.length === 0 || seeds.length > MAX_SEEDS_CHECKED) return [];
  const cookies = readCookieFile(settings.cookieFile);
  const hasCookie = (seed: string): boolean => fileCookiesFor(hostOf(seed), cookies).length > 0;
  return seeds.some(hasCookie) ? [] : ["No cookie of --cookie-file is for a seed's host."];
}

async function redirectWarning({ database }: Context, crawl: Crawl): Promise<string[]> {
  const target = await commonestRedirectTarget(database, crawl.id);
  if (!target) return [];
  const { url, redirects, of, hasAllSeeds } = target;
  const isMost = redirects > 1 && redirects > of / 2;
  // A lone seed that is turned away leads to no other URL that could be.
  if (!isMost && !(hasAllSeeds && isSignInPage(url))) return [];
  const which = isMost ? `${formatCount(redirects)} of the last ${counted(of, 'URL')} were` : 'Every seed was';
  return [
    `${which} redirected to ${readableUrl(url)}, so the crawl may not be signed in. Give it fresh credentials with \`set\`, then \`recrawl\`.`,
  ];
}
