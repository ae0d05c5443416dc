export { archiveMarker, claimArchiveMarker, newestSegment } from './archive-markers.ts';
export { deleteBlobs, getBlob, listBlobs, putBlob } from './blobs.ts';
export { transferCrawl, type CopyProgress } from './copy/copy-crawl.ts';
export { COPIED_TABLES, TABLES_NOT_COPIED } from './copy/tables.ts';
export { discardAbandonedCopies } from './copy/target.ts';
export { exclusiveLock, shareCrawl, sharedLock, trySharedLock } from './crawl-lock.ts';
export {
  crawlById,
  crawlOf,
  deletedError,
  findCrawl,
  halfDeletedCrawls,
  halfDeletedMessage,
  installationId,
  listCrawls,
  lockCrawl,
  requireCrawl,
  selectCrawl,
  withDefaults,
  type Crawl,
} from './crawls.ts';
export { databaseIdentity } from './database-identity.ts';
export {
  onlyRow,
  type Database,
  type Parameter,
  type Session,
  type Sql,
  type Statement,
  type Transaction,
} from './database.ts';
export { openDatabase } from './drivers/open.ts';
export { checkSchema } from './drivers/schema.ts';
export { syncFolder } from './drivers/sync.ts';
export { checkpointIfDue } from './drivers/vacuum.ts';
export { keyOf, linesOf, NOW_MS, toLines, urlKey } from './encode.ts';
export { SettingsCache } from './settings-cache.ts';
export { deleteSignIn, hasSignIn, insertSignIn } from './sign-ins.ts';
export {
  forgetSilentWorkers,
  listWorkers,
  removeWorkers,
  saveWorker,
  WORKER_SILENCE_MS,
  type Worker,
  type WorkerIdentity,
} from './workers.ts';
