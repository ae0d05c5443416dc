import type { SegmentKey } from '@crawlfleet/model';
import type { Database, Statement } from '../database.ts';
import { readRows } from './source.ts';
import type { Table } from './tables.ts';
import { insertFrom, writeCopy, type Copy } from './target.ts';

const CHUNK = 500;

/** Stores a segment's bytes for the crawl with this id, and says where. */
export type CopyBytes = (segment: SegmentKey, crawlId: number) => Promise<SegmentKey>;

// For segments that the source has dropped since they were copied. The sweep takes their bytes.
const FORGET = `
  WITH gone AS (
    DELETE FROM copied_segments
    WHERE crawl_id = $1 AND source_id > $2 AND source_id <= $3 AND source_id <> ALL($4::bigint[]) RETURNING id)
  DELETE FROM segments WHERE id = ANY(ARRAY(SELECT id FROM gone))`;

/** Copies the segments that the target lacks, one at a time. Returns how many the source has. */
export async function copySegments(
  { from, sourceId, to, copy }: { from: Database; sourceId: number; to: Database; copy: Copy },
  segments: Table,
  copyBytes: CopyBytes,
  onSegment: (count: number) => void,
): Promise<number> {
  const insert = insertFrom(
    { ...segments, rewrite: { location: () => '$4::text', key: () => '$5::text' } },
    'SELECT $3::text AS fields',
  );
  const record = `WITH added AS (${insert} RETURNING id) INSERT INTO copied_segments SELECT $1, $6, id FROM added`;
  let count = 0;
  for (let after = 0; ;) {
    const rows = await readRows(from, sourceId, segments, [String(after)], CHUNK);
    const ids = rows.map(({ key }) => Number(key[0]));
    const last = ids.at(-1);
    await writeCopy(to, copy, [[FORGET, [copy.crawlId, after, last ?? Number.MAX_SAFE_INTEGER, ids]]]);
    if (last === undefined) return count;
    const copied = await to.query<{ id: number }>(
      'SELECT source_id AS id FROM copied_segments WHERE crawl_id = $1 AND source_id = ANY($2::bigint[])',
      [copy.crawlId, ids],
    );
    const known = new Set(copied.map(({ id }) => id));
    for (const {
      key: [id],
      fields,
    } of rows) {
      if (!known.has(Number(id))) {
        const [segment] = await from.query<SegmentKey>('SELECT location, key FROM segments WHERE id = $1', [
          Number(id),
        ]);
        if (!segment) continue;
        const { location, key } = await copyBytes(segment, copy.crawlId);
        const statement: Statement = [record, [copy.crawlId, sourceId, fields, location, key, Number(id)]];
        await writeCopy(to, copy, [statement]);
      }
      onSegment(++count);
    }
    after = last;
  }
}
