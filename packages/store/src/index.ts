export { archiveMarker, claimArchiveMarker } from './archive-markers.ts';
export { commitEntries, type ParsedEntry } from './backlog/commit.ts';
export {
  CLAIM_MS,
  claimEntries,
  handBackClaims,
  overdueEntries,
  renewClaims,
  splitEntry,
  type BacklogEntry,
} from './backlog/entries.ts';
export { deleteBlobs, getBlob, listBlobs, putBlob } from './blobs.ts';
export { listPendingWork, runBulkTaskChunk } from './bulk-tasks/bulk-tasks.ts';
export { banHost, unbanHost } from './control/bans.ts';
export { deleteCrawl, halfDeletedCrawls, purgeCrawl } from './control/delete.ts';
export { cancelCrawl, createCrawl, pauseCrawl, refuseIfCancelled, resumeCrawl } from './control/lifecycle.ts';
export { startDueRecrawls, startRecrawl } from './control/recrawl.ts';
export { isParsing, startReparse } from './control/reparse.ts';
export { retryUrls } from './control/retry.ts';
export { addSeeds } from './control/seeds.ts';
export { changeSettings } from './control/settings.ts';
export { crawlById, deletedError, installationId, listCrawls, requireCrawl, type Crawl } from './crawls.ts';
export type { Database, Sql } from './database/database.ts';
export { openDatabase } from './database/open.ts';
export { checkSchema } from './database/schema.ts';
export { claimLeases, renewLease, type Batch, type BatchUrl } from './leases/claim.ts';
export { reapLeases } from './leases/reap.ts';
export { releaseLeases, type Delivery, type Release, type Retry } from './leases/release.ts';
export { isCrawlOver, numberPages, readPositions, startPositions, streamRowsByPosition } from './positions.ts';
export { failuresOf, historyOf, hostsOf, mostLeftOutHosts, someSeeds, type HostStatus } from './reports/details.ts';
export { fleetStatus, MAX_HOSTS_COUNTED, type FleetStatus } from './reports/fleet.ts';
export { crawlReport, type CrawlReport } from './reports/report.ts';
export { crawlStatus, obstaclesOf, type CrawlStatus, type Obstacles } from './reports/status.ts';
export { fleetTotals } from './reports/totals.ts';
export { URL_STATUSES, whyUrl, type Why } from './reports/why.ts';
export { linksById, rowByUrl, streamRows, type RowFilter, type StoredRow } from './rows.ts';
export { thinSamples, tickClocks } from './schedule/clocks.ts';
export { endOrUnpark, isIdle } from './schedule/end.ts';
export {
  makeOffers,
  type Candidate,
  type CandidateQuery,
  type Offer,
  type Plan,
  type Planner,
} from './schedule/offers.ts';
export { limitReached, type Progress, type Snapshot } from './schedule/snapshot.ts';
export { indexPages } from './search/index-pages.ts';
export { searchPages, type SearchResults } from './search/search-pages.ts';
export { crawlsWithOldSegments, dropOldSegments, unknownKeys, type SegmentKey } from './segments.ts';
export { SettingsCache } from './settings-cache.ts';
export { fixDepths } from './transaction/depth-fixes.ts';
export type { Result } from './transaction/record-pages.ts';
export { SeenCache } from './transaction/seen-cache.ts';
export { forgetSilentWorkers, listWorkers, removeWorkers, saveWorker, type WorkerIdentity } from './workers.ts';
