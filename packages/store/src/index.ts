export { archiveMarker, claimArchiveMarker, newestSegment } from './archive-markers.ts';
export { commitEntries, type ParsedEntry } from './backlog/commit.ts';
export { versionsReadOtherwise, type StoredVersion } from './backlog/earlier-versions.ts';
export {
  CLAIM_MS,
  claimEntries,
  depthsOf,
  handBackClaims,
  overdueEntries,
  renewClaims,
  splitEntry,
  type BacklogEntry,
} from './backlog/entries.ts';
export { missingPlugins, overduePlugins, pluginsWithBacklog } from './backlog/plugins.ts';
export { deleteBlobs, getBlob, listBlobs, putBlob } from './blobs.ts';
export { addBulkTask, finishBulkTasks, listPendingWork, runBulkTaskChunk } from './bulk-tasks/bulk-tasks.ts';
export { firstFailedUrls } from './bulk-tasks/ranges.ts';
export { assignStagedSeeds, dropAbandonedSeeds, stageSeeds } from './bulk-tasks/staged-seeds.ts';
export { crawlsAtHost, deleteBan, insertBan, liftBansAndTraps, markTrapLifted, type Lifted } from './control/bans.ts';
export { expireRobots, reopenHost, resetCircuitBreakers } from './control/circuit-breakers.ts';
export { deleteCrawl, halfDeletedCrawls, purgeCrawl } from './control/delete.ts';
export { createCrawl, setCrawlState } from './control/lifecycle.ts';
export { beginRound, startDueRecrawls } from './control/recrawl.ts';
export { beginReparse, isParsing } from './control/reparse.ts';
export { seedHostsAmong } from './control/seed-hosts.ts';
export { insertSeeds } from './control/seeds.ts';
export { releaseHeldQueues, saveSettings } from './control/settings.ts';
export { transferCrawl, type CopyProgress } from './copy/copy-crawl.ts';
export { COPIED_TABLES, TABLES_NOT_COPIED } from './copy/tables.ts';
export { discardAbandonedCopies } from './copy/target.ts';
export { readCounters, type Counters } from './counters.ts';
export { crawlById, deletedError, findCrawl, installationId, listCrawls, requireCrawl, type Crawl } from './crawls.ts';
export { databaseIdentity } from './database-identity.ts';
export type { Database, Sql } from './database/database.ts';
export { openDatabase } from './database/open.ts';
export { checkSchema } from './database/schema.ts';
export { syncFolder } from './database/sync.ts';
export { foldDeltas } from './deltas.ts';
export { LANE } from './lanes.ts';
export { assignAddresses, type AddressRequest } from './leases/addresses.ts';
export { claimLeases, renewLease, type Batch, type BatchUrl } from './leases/claim.ts';
export { hostAccessOf, type HostAccess } from './leases/host-access.ts';
export { reapLeases } from './leases/reap.ts';
export { listBans, type Ban } from './lists/bans.ts';
export { hostFacts, type HostFacts } from './lists/host-facts.ts';
export {
  HOST_ORDERS,
  HOST_STATES,
  hostsOf,
  listHosts,
  type HostFilter,
  type HostState,
  type HostStatus,
} from './lists/hosts.ts';
export { listPages } from './lists/pages.ts';
export type { ListPage } from './lists/scan.ts';
export { IdSet } from './links/id-set.ts';
export { buildLinkIndex, linkIndexWork, linkListsTo } from './links/link-index.ts';
export { linkListsById, streamLinkLists, type LinkList } from './links/link-lists.ts';
export { linkingPages, urlIdOf, type LinkingPage, type LinkTarget } from './links/linking-pages.ts';
export {
  referrersRobots,
  selectUrlIds,
  titleDigests,
  urlFacts,
  type UrlFacts,
  type UrlSelection,
} from './links/url-facts.ts';
export {
  hasPagesAfter,
  isCrawlOver,
  numberPages,
  readPositions,
  startPositions,
  streamRowsByPosition,
} from './positions.ts';
export { releaseLeases, type Delivery, type Release, type Retry } from './leases/release.ts';
export { mostLeftOutHosts, someSeeds } from './reports/details.ts';
export { failingHost, type FailingHost } from './reports/failing-hosts.ts';
export { fleetDepths, MAX_HOSTS_COUNTED, urlsUnderWay, type FleetDepths, type UrlsUnderWay } from './reports/fleet.ts';
export { historyOf, recentRates, type Rates, type Sample } from './reports/history.ts';
export { heldBackUrls } from './reports/held-back.ts';
export { retryOutcomes, type RetryOutcome } from './reports/retry-outcomes.ts';
export { commonestRedirectTarget } from './reports/redirect-target.ts';
export { crawlStatus, obstaclesOf, type CrawlStatus, type Obstacles } from './reports/status.ts';
export { fleetTotals } from './reports/totals.ts';
export { hostStanding, type HostStanding } from './reports/host-standing.ts';
export { urlHistory, type FrontierEntry, type UrlHistory } from './reports/url-history.ts';
export { knownUrls, similarUrls, startingUrls, type KnownUrl } from './reports/url-search.ts';
export { noteRenderAttempt, pagesToRender, type PageToRender, type RenderRelease } from './renders/batches.ts';
export { withdrawRenders } from './renders/queue.ts';
export { linksById, rowByUrl, streamRows, type RowFilter, type StoredRow } from './rows.ts';
export { thinSamples, tickClocks } from './schedule/clocks.ts';
export { endOrUnpark } from './schedule/end.ts';
export {
  makeOffers,
  type Candidate,
  type CandidateQuery,
  type Offer,
  type Plan,
  type Planner,
} from './schedule/offers.ts';
export type { RenderCandidate } from './schedule/render-candidates.ts';
export type { Snapshot } from './schedule/snapshot.ts';
export { indexPages } from './search/index-pages.ts';
export { upgradeSearchEntries } from './search/upgrade-entries.ts';
export { countPages, searchPages, type ResultCount, type SearchResults } from './search/search-pages.ts';
export { crawlsWithOldSegments, dropOldSegments, unknownKeys, type SegmentKey } from './segments.ts';
export { deleteSignIn, hasSignIn, insertSignIn } from './sign-ins.ts';
export { SettingsCache } from './settings-cache.ts';
export { reopen, withCrawlTransaction, type CrawlTransaction } from './transaction/crawl-transaction.ts';
export { fixDepths } from './transaction/depth-fixes.ts';
export type { Result } from './transaction/page-steps.ts';
export { scopeFor } from './transaction/scope.ts';
export { SeenCache } from './transaction/seen-cache.ts';
export {
  forgetSilentWorkers,
  listWorkers,
  removeWorkers,
  saveWorker,
  type Worker,
  type WorkerIdentity,
} from './workers.ts';
export { saveTexts, unindexedPages, type IndexedPage, type UnindexedPage } from './search/text-entries.ts';
