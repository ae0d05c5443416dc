import { randomUUID } from 'node:crypto';
import { archiveMarker, claimArchiveMarker, newestSegment, type Sql } from '@crawlfleet/database';
import { CrawlfleetError } from '@crawlfleet/model';
import type { ObjectStore, SharedSpace } from './object-store.ts';

const MARKER_KEY = 'marker';

/**
 * This database's part of a folder or bucket. The part is named by a random marker that the database keeps, so
 * databases never see each other's segments, and a worker that finds no such part has the wrong folder or bucket.
 */
export async function openSharedStore(sql: Sql, location: string, space: SharedSpace): Promise<ObjectStore> {
  const marker = (await archiveMarker(sql, location)) ?? (await createPart(sql, location, space));
  const store = space.part(partName(marker));
  const markerName = `${partName(marker)}/${MARKER_KEY}`;
  const hasMarker = async (): Promise<boolean> => (await store.get(MARKER_KEY)) !== null;

  /** The marker is the oldest object, so an expiry rule takes it first. It is put back if this is the right storage. */
  async function isOurs(): Promise<boolean> {
    if (await hasMarker()) return true;
    const newest = await newestSegment(sql, location);
    if (newest && (await store.get(newest.key, { offset: 0, length: 1 })) !== null) {
      // An export may have only the right to read, and needs no more.
      await putMarker(store, marker).catch(() => {});
      return true;
    }
    if (!space.expires || newest?.isInUse) return false;
    await putMarker(store, marker);
    if (await hasMarker()) return true;
    throw new Error(`${markerName} was written but cannot be read, which needs s3:GetObject`);
  }

  if (!(await isOurs())) {
    throw new CrawlfleetError(
      'archive_not_shared',
      `The archive ${location} lacks ${markerName} here, so it is not the one that this database's segments went to: every worker must see the same storage at that URL. If it is the same and was emptied, create that file again, with any content.`,
    );
  }
  return {
    ...store,
    // An unmounted volume must be reported as an outage, not as a segment that was deleted.
    async get(key, span) {
      const bytes = await store.get(key, span);
      if (bytes === null && !(await isOurs())) throw new Error(`${markerName} is no longer there`);
      return bytes;
    },
  };
}

/** The object is written before the row, so a row never names a part that does not exist yet. */
async function createPart(sql: Sql, location: string, space: SharedSpace): Promise<string> {
  const mine = randomUUID();
  const name = partName(mine);
  await space.create(name);
  await putMarker(space.part(name), mine);
  const winner = await claimArchiveMarker(sql, location, mine);
  if (winner !== mine) {
    await space.part(name).delete([MARKER_KEY]);
    await space.remove(name);
  }
  return winner;
}

function putMarker(store: ObjectStore, marker: string): Promise<void> {
  return store.put(MARKER_KEY, Buffer.from(`${marker}\n`));
}

function partName(marker: string): string {
  return `crawlfleet-${marker}`;
}
