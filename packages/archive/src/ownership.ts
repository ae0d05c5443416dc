// A copy of a database has the original's marker and segment rows, so both use one part of a folder or bucket.
// Each segment's name therefore says which database wrote it, and no other deletes it.
import { hash, randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { databaseIdentity, type Database } from '@crawlfleet/database';
import type { Ownership } from './archive.ts';
import { archiveFailure } from './guard.ts';
import type { ObjectStore } from './object-store.ts';

const TAGS = /\.db-([\da-f]+)\.run-([\da-f]+)\./;
/** Names the owner of the segments of release 0.1.0, which have no tags. */
const OWNER_KEY = 'owner';

function segmentKey(crawlId: number, tags = ''): string {
  return `${crawlId}-${new Date().toISOString().slice(0, 13).replace('T', '-')}/${randomUUID()}${tags}.warc.gz`;
}

/** For bytes within the database or its folder, of which a copy has its own. */
export const soleOwnership: Ownership = {
  newKey: async (crawlId) => segmentKey(crawlId),
  owned: async (keys) => keys,
  sweepable: async (keys) => keys,
};

export function sharedOwnership(database: Database, dataDir: string, location: string, store: ObjectStore): Ownership {
  let untaggedOwner: string | undefined;

  /** Asked every time, since a failover changes the answer under a running worker. */
  async function currentTags(): Promise<{ db: string; run: string }> {
    const identity = await databaseIdentity(database);
    // A copied data folder holds the very same Postgres.
    const folder = database.embedded ? (await fs.stat(dataDir, { bigint: true })).ino : '';
    const db = hash('sha256', `${identity.database} ${folder}`).slice(0, 12);
    untaggedOwner ??= await claimUntagged(db).catch((cause) => Promise.reject(archiveFailure(location, cause)));
    return { db, run: hash('sha256', identity.run).slice(0, 8) };
  }

  async function claimUntagged(db: string): Promise<string> {
    const owner = await store.get(OWNER_KEY);
    if (owner) return Buffer.from(owner).toString().trim();
    await store.put(OWNER_KEY, Buffer.from(`${db}\n`));
    return db;
  }

  return {
    async newKey(crawlId) {
      const { db, run } = await currentTags();
      return segmentKey(crawlId, `.db-${db}.run-${run}`);
    },
    async owned(keys) {
      const { db } = await currentTags();
      return keys.filter((key) => (TAGS.exec(key)?.[1] ?? untaggedOwner) === db);
    },
    // A server that was started from a snapshot looks like the original, but lacks the rows written since.
    async sweepable(keys) {
      const { db, run } = await currentTags();
      return keys.filter((key) => key.includes(`.db-${db}.run-${run}.`));
    },
  };
}
