import type { Log, SegmentKey } from '@crawlfleet/model';
import type { Archives } from './open.ts';

/** Deletes the bytes that this database owns. Returns how many segments it left, as another database's. */
export async function deleteSegments(archives: Archives, segments: SegmentKey[], log: Log): Promise<number> {
  let left = 0;
  for (const location of new Set(segments.map((segment) => segment.location))) {
    const keys = segments.filter((segment) => segment.location === location).map(({ key }) => key);
    const archive = await archives.at(location);
    const owned = new Set(await archive.owned(keys));
    if (owned.size > 0) await archive.delete([...owned]);
    const others = keys.filter((key) => !owned.has(key));
    if (others.length > 0) {
      log.warn(
        { location, segments: others.length, example: others[0] },
        'Left segments in the archive that were stored before this database was copied, restored or promoted.',
      );
    }
    left += others.length;
  }
  return left;
}
