export type { Crawl } from '@crawlfleet/database';
export { JOB_EVENTS, type Job } from '@crawlfleet/frontier';
export {
  HOST_ORDERS,
  HOST_STATES,
  MAX_HOSTS_COUNTED,
  PAGE_TRAITS,
  type Ban,
  type CrawlStatus,
  type HostState,
  type HostStatus,
  type ListPage,
  type PageTrait,
  type RetryOutcome,
} from '@crawlfleet/queries';
export type { ResultCount, SearchResults } from '@crawlfleet/search-index';
export { isTrusted } from './access.ts';
export { banHost, liftBan, liftTrap, unbanHost, type Unbanned } from './bans.ts';
export type { Bottleneck, Stage } from './bottleneck.ts';
export { changeBytes } from './change-bytes.ts';
export { DEFAULT_DATA_DIR, openContext, type ConnectionOptions, type Context, type ContextOptions } from './context.ts';
export { copyCrawl, type CopyOptions, type CopyResult } from './copy.ts';
export { crawlOrAll, findCrawl, getCrawl, hasEnded, isOver, reloadCrawl, throwIfTroubled } from './crawls.ts';
export { explainResult } from './explain-result.ts';
export { logNotes, writeExport, type ExportResult } from './export.ts';
export { fleetStatus, hasBrowser, hasOtherScheduler, hasScheduler, type FleetStatus } from './fleet.ts';
export { crawlBottlenecks, flowOf, type Flow } from './flow.ts';
export { heldBackWarnings, limitsOnSeeds } from './held-back.ts';
export { getJob, hasJobs, jobProgress, jobResults, startJob, type FoundJob } from './jobs.ts';
export { cancelCrawl, crawlToDelete, pauseCrawl, removeCrawl, resumeCrawl } from './lifecycle.ts';
export { queryLinks, type LinkFilter } from './links.ts';
export { allBans, allHosts, hostDetail, type HostDetail } from './lists.ts';
export { correctLogin, loginStatus, retryLogin, type LoginStatus } from './login-control.ts';
export { operations, reportAfter } from './operations.ts';
export { pageBytes, pageCapture, pageDetail, pageMarkdown, shownHeaders } from './page-detail.ts';
export { firstLinks, type SomeLinks } from './page-links.ts';
export { crawlPages, type PageFilters, type PageList } from './page-list.ts';
export { parsersPlugins } from './plugins.ts';
export { raiseLimit } from './raise-limit.ts';
export { startRecrawl } from './recrawl.ts';
export { isReparsed, reparseRenders, startReparse } from './reparse.ts';
export {
  crawlDocuments,
  crawlItems,
  crawlScreenshots,
  hasDocuments,
  pageScreenshot,
  type Item,
  type RenderedPage,
} from './results.ts';
export { reportPage, type ReportPage } from './reports/report-page.ts';
export { openReport, parseReportKind } from './reports/report.ts';
export { retryAndWatch, retryUrls, type RetryFilter } from './retry.ts';
export { countResults, DEFAULT_SEARCH_LIMIT, search, type SearchOptions } from './search.ts';
export { addSeeds, parseSeeds, type Seeds } from './seeds.ts';
export { asksForBrowser, changeSettings, checkSettings } from './settings.ts';
export { endSignIn, isSignInValid, SIGN_IN_LIFETIME_MS, startSignIn } from './sign-ins.ts';
export { nameOf, startCrawl, startingSettings, startOrResumeCrawl } from './start.ts';
export {
  allCrawls,
  crawlHistory,
  crawlHosts,
  crawlNames,
  deletionWarnings,
  reachedNothing,
  crawlProgress,
  crawlReport,
  overview,
  type CrawlReport,
  type Overview,
} from './status.ts';
export { describeUrl } from './typed-url.ts';
export { waitFor, type Waiting } from './wait.ts';
export {
  awaitDeliveries,
  logUndelivered,
  webhookDeliveries,
  webhookWarnings,
  type WebhookDeliveries,
} from './webhooks.ts';
export type { Advice } from './why/advice.ts';
export { URL_STATUSES } from './why/fate.ts';
export { adviceRefusal, followAdvice } from './why/follow-advice.ts';
export { URL_OUTCOMES, whyUrl, type Why } from './why/why.ts';
