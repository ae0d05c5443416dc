import { deleteBlobs, getBlob, listBlobs, putBlob, type Sql } from '@crawlfleet/store';
import { owned, type ObjectStore } from './object-store.ts';

export function postgresStore(sql: Sql): ObjectStore {
  return {
    put: (key, bytes) => putBlob(sql, key, bytes),
    async get(key, span) {
      const bytes = await getBlob(sql, key, span);
      return bytes && owned(bytes);
    },
    delete: (keys) => deleteBlobs(sql, keys),
    list: () => listBlobs(sql),
  };
}
