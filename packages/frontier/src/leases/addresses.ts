import type { Database, Statement } from '@crawlfleet/database';
import { LOCK_OFFERS } from '../schedule/offers.ts';

/** A lease whose host is at an IP address that it does not count against yet. */
export interface AddressRequest {
  leaseId: string;
  address: string;
  limit: number;
}

// A lease that is refused stops counting against the address that its host has left.
const ASSIGN = `
  WITH request AS MATERIALIZED (
    SELECT "leaseId", address,
      (SELECT count(*) FROM leases WHERE address = request.address AND id <> ALL($2::uuid[]))
        + row_number() OVER (PARTITION BY address ORDER BY "limit") <= "limit" AS has_room
    FROM json_to_recordset($1::json) AS request ("leaseId" uuid, address text COLLATE "C", "limit" integer)
  )
  UPDATE leases l SET address = CASE WHEN has_room THEN request.address END
  FROM request WHERE l.id = ANY($2::uuid[]) AND l.id = "leaseId" RETURNING l.id, has_room AS "hasRoom"`;

/**
 * Counts leases against their addresses as far as there is room, and gives the ids of those that got in. It takes the
 * lock under which a scheduler does the same for hosts whose address is known.
 */
export async function assignAddresses(database: Database, requests: AddressRequest[]): Promise<Set<string>> {
  const assigned: Statement<{ id: string; hasRoom: boolean }> = [
    ASSIGN,
    [JSON.stringify(requests), requests.map(({ leaseId }) => leaseId)],
  ];
  const leases = await database.session((sql) => sql.batch({ locked: [LOCK_OFFERS, []], assigned }));
  return new Set(leases.assigned.filter(({ hasRoom }) => hasRoom).map(({ id }) => id));
}
