export { formatAction, KEY_CODES, maskAction, parseAction, type Action } from './actions.ts';
export { builtFile, READER_FINGERPRINT, VERSION } from './build.ts';
export { maskHeaders } from './capture-secrets.ts';
export {
  headerValues,
  isSafeMethod,
  SCREENSHOT_TYPE,
  type Attachment,
  type Capture,
  type Header,
  type SegmentKey,
  type Span,
} from './capture.ts';
export { CHALLENGE, challengeBy, challengeOf } from './challenge.ts';
export type { ChangeFilter, ChangeLine, PageVersion } from './changes.ts';
export type { Config } from './config.ts';
export { cookieDomainsOf, fileCookiesFor, readCookieFile, type FileCookie } from './cookie-file.ts';
export { MAX_NAME_LENGTH, parseCrawlName } from './crawl-name.ts';
export {
  claimsToBeDocument,
  DOCUMENT_PATTERNS,
  looksLikeDocument,
  maxSizeOf,
  servedNameOf,
  type SizeSettings,
} from './documents.ts';
export { codeOf, CrawlfleetError, messageOf, UnavailableError, UsageError, type Problem } from './errors.ts';
export {
  CHUNK_SIZE,
  DEFAULT_EXPORT_FORMAT,
  EXPORT_FORMAT_NAMES,
  EXPORT_FORMATS,
  EXTRAS,
  formatOfFile,
  hasExtensionOf,
  type ExportFormat,
  type Extra,
} from './export-formats.ts';
export { harmless, harmlessJson } from './harmless.ts';
export { toJson } from './json.ts';
export { KINDS, recordedKind, URL_KINDS, type KindPolicy, type UnfollowedKind, type UrlKind } from './kinds.ts';
export { combineHints, noteHint, type LinkHint } from './link-hints.ts';
export { LINK_COLUMNS, LISTING_FORMATS, type Link, type LinkKind, type ListingFormat } from './link.ts';
export { silentLog, type Log } from './log.ts';
export { accepts, isFeedType, isHtml, isXhtml, mediaTypeOf } from './media-type.ts';
export type { Metadata, MicrodataItem } from './metadata.ts';
export { noMeter, type Meter } from './meter.ts';
export {
  NEW_ORIGIN,
  type FailedUrl,
  type Health,
  type LoginState,
  type OriginState,
  type Trouble,
  type View,
} from './origin.ts';
export {
  isRenderable,
  needsParsing,
  renderingNotes,
  type Answer,
  type ClickCount,
  type Fetched,
  type Outcome,
  type Rendering,
  type Reparse,
} from './outcome.ts';
export { MAX_SITEMAP_BYTES, type Appearance, type PageRedirect, type ParsedPage } from './page.ts';
export { parseHost, parseHostAndPort } from './parse-host.ts';
export { isPluginName, pluginId, pluginNameOf } from './plugin-id.ts';
export { withoutProxyCredentials, type ProxyNews } from './proxies.ts';
export {
  REPORT_KINDS,
  REPORTS,
  type DuplicateReason,
  type LinkProblem,
  type ReportGaps,
  type ReportKind,
  type ReportRows,
} from './reports.ts';
export { bodyOf, sizeOfRequest, type Chain, type HookFacts, type RequestDetails } from './request-details.ts';
export { NO_REQUESTS, type RequestCounts } from './requests.ts';
export { retryWhileUnavailable, sleep } from './retry.ts';
export {
  ADDED_COLUMNS,
  CHANGES,
  CRAWL_STATES,
  ROW_COLUMNS,
  ROW_FIELDS,
  URL_STATES,
  type Change,
  type CharsetSource,
  type CrawlState,
  type FieldType,
  type Json,
  type Row,
  type RowField,
  type StopReason,
  type UrlState,
} from './rows.ts';
export { SETTING_GROUPS, type Declaration, type Effect } from './settings-declaration.ts';
export { pickSettings, settingReachingPrivate, settingsAffecting, type SettingsAffecting } from './settings-effects.ts';
export { parseSetting, parseSettings, showSettings, unknownKeyMessage } from './settings-input.ts';
export { isNone, type Shape } from './settings-types.ts';
export {
  DEFAULT_CONCURRENCY,
  DEFAULT_HOSTS_PER_ADDRESS,
  DEFAULT_SETTINGS,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
  type SettingsInput,
} from './settings.ts';
export { quoted } from './shell.ts';
export { isTrouble, reasonPhrase, type TroubleReason } from './stop-reasons.ts';
export { formatDuration, formatSize } from './units.ts';
export { productTokenOf, userAgentOf } from './user-agent.ts';
export { maskWebhookUrl, webhookKeyOf } from './webhook.ts';
export { counted, flagOf, formatCount } from './words.ts';
export { ROLES, type Load, type Role, type Running } from './workers.ts';
export type { ScrapeAccess, Scraped, Scraper } from './scrape.ts';
