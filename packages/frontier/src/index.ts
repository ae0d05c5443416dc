export { scopeFor } from './admit/scope.ts';
export { insertSeeds } from './admit/seeds.ts';
export { SeenCache } from './admit/seen-cache.ts';
export type { Wanted } from './admit/wanted.ts';
export { storedVersions, type StoredVersion } from './backlog/earlier-versions.ts';
export {
  CLAIM_MS,
  claimEntries,
  handBackClaims,
  hookFactsOf,
  overdueEntries,
  renewClaims,
  splitEntry,
  type BacklogEntry,
  type PagesEntry,
  type TextEntry,
} from './backlog/entries.ts';
export { withdrawRenders } from './backlog/renders.ts';
export { addBulkTask, finishBulkTasks, listPendingWork, runBulkTaskChunk } from './bulk-tasks/bulk-tasks.ts';
export { firstFailedUrls } from './bulk-tasks/ranges.ts';
export { assignStagedSeeds, dropAbandonedSeeds, stageSeeds } from './bulk-tasks/staged-seeds.ts';
export { crawlsAtHost, deleteBan, insertBan, liftBansAndTraps, markTrapLifted, type Lifted } from './control/bans.ts';
export { expireRobots, reopenHost, resetCircuitBreakers } from './control/circuit-breakers.ts';
export { deleteCrawl, purgeCrawl } from './control/delete.ts';
export { createCrawl, setCrawlState } from './control/lifecycle.ts';
export { beginRound, startDueRecrawls } from './control/recrawl.ts';
export { beginReparse, isParsing } from './control/reparse.ts';
export { seedHostsAmong } from './control/seed-hosts.ts';
export { releaseHeldQueues, saveSettings } from './control/settings.ts';
export { CrawlTransaction, reopen, withCrawlTransaction } from './crawl-transaction.ts';
export { foldDeltas } from './deltas.ts';
export { markAnnounced, storeJobEvent, type JobNews } from './jobs/events.ts';
export {
  expiredJobs,
  JOB_EVENTS,
  jobById,
  jobOfCrawl,
  jobStatusOf,
  saveJob,
  type Job,
  type JobStatus,
  type StoredJob,
} from './jobs/jobs.ts';
export { collectResults, countJobResults, readResults, type JobResult, type ResultRange } from './jobs/results.ts';
export { assignAddresses, type AddressRequest } from './leases/addresses.ts';
export { claimLeases, renewLease, type Batch, type BatchUrl } from './leases/claim.ts';
export { NewLinks, type FollowedLink } from './leases/followed-links.ts';
export { hostAccessOf, type HostAccess } from './leases/host-access.ts';
export { forgetLoginAttempts, saveLogin } from './leases/login.ts';
export { applyDelay, shortenWaits } from './leases/pace.ts';
export { reapLeases } from './leases/reap.ts';
export { releaseLeases, type Delivery, type Release } from './leases/release.ts';
export { leaseForScrapes, releaseScrapeLease, type HostState } from './leases/scrape-leases.ts';
export { noteRenderAttempt, pagesToRender, type PageToRender } from './leases/render-batches.ts';
export { recheckUrls } from './recheck/recheck.ts';
export { commitEntries, type FoundTrap, type ParsedEntry } from './record/commit.ts';
export { thinSamples, tickClocks } from './schedule/clocks.ts';
export { endIfSpent, endOrUnpark } from './schedule/end.ts';
export { SOON_MS } from './schedule/free-host.ts';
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
export { forgetTrouble, type Stall } from './schedule/stalls.ts';
export { crawlsWithOldSegments, dropOldSegments, renewSegment, unknownKeys } from './segments.ts';
export {
  claimWebhooks,
  recordDelivery,
  recordFailedDelivery,
  releaseWebhook,
  renewClaim,
  type ClaimedWebhook,
  type WebhookClaim,
} from './webhooks/claims.ts';
export { hastenWebhook, removeWebhook, restartWebhook, saveWebhook, trustWebhook } from './webhooks/control.ts';
export { changesToAnnounce, storeChangesEvent, storeStateEvent, type WebhookEvent } from './webhooks/events.ts';
