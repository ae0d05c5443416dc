export { changesByPosition, countChanges, listChanges, type ChangeRange, type StoredChange } from './changes.ts';
export { MAX_COUNTED_DEPTH, readCounters, type Counters, type Facet, type Total } from './counters.ts';
export { kindHas, ROW_KIND } from './kinds.ts';
export { IdSet } from './links/id-set.ts';
export { blocksOf, buildLinkIndex, linkIndexWork, linkListsTo, noteStaleBlocks } from './links/link-index.ts';
export { linkListsById, streamLinkLists, type LinkList } from './links/link-lists.ts';
export { linkingPages, urlIdOf, urlIdsOf, type LinkingPage, type LinkTarget } from './links/linking-pages.ts';
export { countUnrunScripts, firstNofollowPages, storedPages, type StoredPage } from './links/stored-pages.ts';
export {
  referrersRobots,
  selectUrlIds,
  titleDigests,
  urlFacts,
  type UrlFacts,
  type UrlSelection,
} from './links/url-facts.ts';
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
export { PAGE_TRAITS, type PageFilter, type PageTrait } from './lists/page-filter.ts';
export type { ListCount } from './lists/count.ts';
export { countPages, listPages } from './lists/pages.ts';
export type { ListPage } from './lists/scan.ts';
export { countResults, listResults, type Holding } from './lists/results.ts';
export { backlogFor, FOR_PARSERS, missingPlugins, overduePlugins, pluginOf, pluginsWithBacklog } from './plugins.ts';
export {
  hasPagesAfter,
  isCrawlOver,
  numberChanges,
  numberPages,
  readPositions,
  startPositions,
  streamRowsByPosition,
} from './positions.ts';
export { mostLeftOutHosts, someSeeds } from './reports/details.ts';
export { failingHost, type FailingHost } from './reports/failing-hosts.ts';
export { fleetDepths, MAX_HOSTS_COUNTED, urlsUnderWay, type FleetDepths, type UrlsUnderWay } from './reports/fleet.ts';
export { heldBackUrls } from './reports/held-back.ts';
export { historyOf, recentRates, SAMPLED, sampleSpacing, type Rates, type Sample } from './reports/history.ts';
export { hostStanding, type HostStanding } from './reports/host-standing.ts';
export { storedLogin } from './reports/login.ts';
export { commonestRedirectTarget } from './reports/redirect-target.ts';
export { retryOutcomes, type RetryOutcome } from './reports/retry-outcomes.ts';
export { crawlStatus, obstaclesOf, type CrawlStatus, type Obstacles } from './reports/status.ts';
export { fleetTotals } from './reports/totals.ts';
export { urlHistory, type FrontierEntry, type UrlHistory } from './reports/url-history.ts';
export { knownUrls, similarUrls, startingUrls, type UrlMatch } from './reports/url-search.ts';
export {
  idRanges,
  linksById,
  renderingById,
  rowByUrl,
  rowsById,
  streamRows,
  type RecordLocation,
  type RowFilter,
  type StoredRow,
} from './rows.ts';
export { countSkippedDocuments, IS_SKIPPED_DOCUMENT } from './skipped-documents.ts';
export { newPair, originPairs, pairName, spellingsBy, twinsOf, type OriginPair, type Twin } from './twins.ts';
export {
  endOfChanges,
  EVENT_TYPE,
  HAS_UNDELIVERED,
  waitingEvents,
  webhookAttempts,
  webhookStatus,
  type WaitingEvent,
  type WebhookAttempt,
  type WebhookStatus,
} from './webhooks.ts';
