// Postgres must write even to start, or to delete. So a data folder holds a file of spare bytes, which it gives up when
// the disk is full. The database is then read-only, or a crawl would use that room up too.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDiskFull } from './disk-full.ts';

const RESERVE_BYTES = 16 << 20;
/** With less than this free beside the reserve, the disk counts as full. It is room for two files of the log. */
const MIN_FREE_BYTES = 8 << 20;

const reserveFile = (dataDir: string): string => path.join(dataDir, 'crawlfleet-reserve');
const reservedBytes = (dataDir: string): number =>
  fs.statSync(reserveFile(dataDir), { throwIfNoEntry: false })?.size ?? 0;

/** Gives up the reserve if the disk is full, and says whether it is. */
export function releaseReserveIfFull(dataDir: string): boolean {
  const { blocks, bavail, bsize } = fs.statfsSync(dataDir);
  // Some network file systems report no size at all.
  const full = blocks > 0 && bavail * bsize + reservedBytes(dataDir) < RESERVE_BYTES + MIN_FREE_BYTES;
  if (full) fs.rmSync(reserveFile(dataDir), { force: true });
  return full;
}

/** Takes as much of the reserve as fits. */
export function fillReserve(dataDir: string): void {
  const missing = RESERVE_BYTES - reservedBytes(dataDir);
  if (missing <= 0) return;
  try {
    // Zeros would take no room on a file system that compresses.
    fs.appendFileSync(reserveFile(dataDir), Buffer.alloc(missing, randomBytes(1 << 20)));
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}
