import pLimit from 'p-limit';
import type { SegmentKey, Span } from '@crawlfleet/model';

/** Reading over a gap of this size costs less than another request, even to a local disk. */
const MAX_GAP = 16 << 10;
const READS_AT_ONCE = 4;

export type SegmentSpan = SegmentKey & Span;

/** The bytes of each span, in order. Neighbours in a segment share one call of `get`, and are views of its result. */
export async function readSpans(
  spans: (SegmentSpan | null)[],
  get: (range: SegmentSpan) => Promise<Uint8Array | null>,
): Promise<(Uint8Array | null)[]> {
  const found = new Map<SegmentSpan | null, Uint8Array>();
  await pLimit(READS_AT_ONCE).map(rangesOf(spans.filter((span) => span !== null)), async ({ range, covered }) => {
    const bytes = await get(range);
    if (!bytes) return;
    for (const span of covered) found.set(span, bytes.subarray(span.offset - range.offset).subarray(0, span.length));
  });
  return spans.map((span) => found.get(span) ?? null);
}

interface Read {
  range: SegmentSpan;
  covered: SegmentSpan[];
}

function rangesOf(spans: SegmentSpan[]): Read[] {
  const reads: Read[] = [];
  const lastOfSegment = new Map<string, Read>();
  for (const span of spans.toSorted((one, other) => one.offset - other.offset)) {
    const segment = `${span.key} ${span.location}`;
    let read = lastOfSegment.get(segment);
    if (!read || span.offset > read.range.offset + read.range.length + MAX_GAP) {
      read = { range: { ...span }, covered: [] };
      lastOfSegment.set(segment, read);
      reads.push(read);
    }
    read.range.length = Math.max(read.range.length, span.offset + span.length - read.range.offset);
    read.covered.push(span);
  }
  return reads;
}
