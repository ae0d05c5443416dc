export { isAllowedAddress, isCidr, isInRange, isPrivateAddress, isPrivateLiteral } from './address.ts';
export { mayBeAliases, siteOfUrl, withoutOrigin } from './aliases.ts';
export { AutomaticName } from './automatic-name.ts';
export { credentialsFor, mergeCredentials, sharesCredentials } from './credentials.ts';
export { domainOf, looksLikeHost, siteOf } from './domain.ts';
export { legacyCharsetOf, type PageWithUrl } from './legacy-escapes.ts';
export { legacySpellings } from './legacy-spellings.ts';
export { isPagerLabel, turnsPage } from './pagers.ts';
export { readableHost, readableUrl, urlParts, type UrlParts } from './readable-url.ts';
export { parseRobots, type Robots } from './robots.ts';
export { foldersOf, rootOf } from './scope.ts';
export { isSchemeless, maskTypedUrl, parseSeedReference, seedUrlOf } from './seed-reference.ts';
export { isSignOutLabel, isSignOutUrl } from './sign-out.ts';
export { strippedParams } from './tracking.ts';
export { twinDifferences, twinFilter, twinSearchFor, type TwinSearch } from './twins.ts';
export { expressionOf, mayNeverEnd, ON_PATH, urlFilter } from './url-filter.ts';
export { sessionIdRemover, withoutSessionId } from './session-ids.ts';
export { doublesSegments, hasRepeatingQuery } from './growing-urls.ts';
export { catchAllPattern, looksRandom, reorderedPattern, urlPattern } from './url-pattern.ts';
export {
  hasRepeatingPath,
  hostOf,
  MAX_URL_BYTES,
  originOf,
  parseSeed,
  resolveLocation,
  resolveUrl,
  routeOf,
  withoutFragment,
  type UrlOptions,
  withoutPassword,
  withoutUserinfo,
  type UrlRefusal,
} from './url.ts';
export { requestTagOf, withoutRequestTag, withRequestTag } from './request-tag.ts';
