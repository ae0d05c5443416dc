import fs from 'node:fs/promises';
import path from 'node:path';
import { syncFolder, type Database } from '@crawlfleet/database';
import { CrawlfleetError, type Capture } from '@crawlfleet/model';
import { parseArchiveUrl } from './archive-url.ts';
import type { Archive } from './archive.ts';
import { folderSpace, folderStore } from './folder-store.ts';
import { archiveFailure, guard } from './guard.ts';
import { withHandOver } from './hand-over.ts';
import type { ObjectStore, SharedSpace } from './object-store.ts';
import { sharedOwnership, soleOwnership } from './ownership.ts';
import { postgresStore } from './postgres-store.ts';
import { readSpans, type SegmentSpan } from './read-spans.ts';
import { unpackCapture } from './segment.ts';
import { openSharedStore } from './shared-store.ts';

export interface Archives {
  /** Where new segments go. */
  writer(): Promise<Archive>;
  at(location: string): Promise<Archive>;
  /** Null when the segment is no longer there. */
  read(record: SegmentSpan): Promise<Capture | null>;
  /** The bytes of many records, for `unpackCapture`, in far fewer reads than one each. */
  readPacked(records: (SegmentSpan | null)[]): Promise<(Uint8Array | null)[]>;
  close(): Promise<void>;
}

export interface ArchiveOptions {
  database: Database;
  dataDir: string;
  archiveUrl: string | undefined;
  /** This process both fetches and parses. */
  handOver?: boolean;
}

/** Each archive is opened when it is first needed. */
export function openArchives({ database, dataDir, archiveUrl, handOver }: ArchiveOptions): Archives {
  const defaultLocation = database.embedded ? 'data-dir' : 'postgres';
  const writerLocation = archiveUrl === undefined ? defaultLocation : parseArchiveUrl(archiveUrl).location;
  const archives = new Map<string, Promise<Archive>>();
  const spaces = new Map<string, SharedSpace>();

  async function openStore(location: string): Promise<ObjectStore> {
    if (location === 'postgres') return postgresStore(database);
    if (location === 'data-dir') return openDataDirStore(database, dataDir);
    const space = spaces.get(location) ?? (await openSpace(location));
    spaces.set(location, space);
    return openSharedStore(database, location, space);
  }

  async function open(location: string): Promise<Archive> {
    try {
      const store = await openStore(location);
      const ownership = spaces.has(location) ? sharedOwnership(database, dataDir, location, store) : soleOwnership;
      const archive = { ...guard(location, store), ...ownership };
      return handOver && location !== 'data-dir' ? withHandOver(archive) : archive;
    } catch (cause) {
      archives.delete(location);
      throw archiveFailure(location, cause);
    }
  }

  function at(location: string): Promise<Archive> {
    const archive = archives.get(location) ?? open(location);
    archives.set(location, archive);
    return archive;
  }

  const get = async ({ location, key, offset, length }: SegmentSpan): Promise<Uint8Array | null> =>
    (await at(location)).get(key, { offset, length });

  return {
    writer: () => at(writerLocation),
    at,
    async read(record) {
      const bytes = await get(record);
      return bytes && unpackCapture(bytes);
    },
    readPacked: (records) => readSpans(records, get),
    async close() {
      for (const space of spaces.values()) space.close();
    },
  };
}

async function openSpace(location: string): Promise<SharedSpace> {
  const url = parseArchiveUrl(location);
  if (url.kind === 'file') return folderSpace(url.folder);
  const { s3Space } = await import('./s3-store.ts');
  return s3Space(url.bucket, url.prefix);
}

async function openDataDirStore(database: Database, dataDir: string): Promise<ObjectStore> {
  if (!database.embedded) {
    throw new CrawlfleetError('archive_not_shared', 'Segments in a data folder belong to its embedded database alone.');
  }
  // Unknown segments in here are deleted as orphans. The long name avoids a folder that the user already has.
  const root = path.resolve(dataDir, 'crawlfleet-segments');
  await fs.mkdir(root, { recursive: true });
  await syncFolder(dataDir);
  return folderStore(root);
}
