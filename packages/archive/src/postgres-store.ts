import pLimit from 'p-limit';
import { deleteBlobs, getBlob, listBlobs, putBlob, type Database } from '@crawlfleet/database';
import { owned, type ObjectStore } from './object-store.ts';

export function postgresStore(database: Database): ObjectStore {
  // Large inserts that run at once only wait for each other's lock on the end of the table, each holding a connection.
  const oneAtATime = pLimit(1);
  return {
    put: (key, bytes) => oneAtATime(() => putBlob(database, key, bytes)),
    async get(key, span) {
      const bytes = await getBlob(database, key, span);
      return bytes && owned(bytes);
    },
    delete: (keys) => deleteBlobs(database, keys),
    list: () => listBlobs(database),
  };
}
