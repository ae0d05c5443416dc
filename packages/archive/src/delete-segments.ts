import type { SegmentKey } from '@crawlfleet/store';
import type { Archives } from './open.ts';

export async function deleteSegments(archives: Archives, segments: SegmentKey[]): Promise<void> {
  for (const location of new Set(segments.map((segment) => segment.location))) {
    const keys = segments.filter((segment) => segment.location === location).map(({ key }) => key);
    await (await archives.at(location)).delete(keys);
  }
}
