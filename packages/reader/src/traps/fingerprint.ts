const SHINGLE_WORDS = 3;
/** Shingles by which two visits to one address may differ: two words, such as a counter's. */
const VISIT_TOLERANCE = 4 * SHINGLE_WORDS;
/** A page with more shingles must match in all of them. */
const MAX_KEPT_SHINGLES = 8192;

export interface Fingerprint {
  /** Of the title, links and images. */
  frame: number;
  /** Of the set of shingles. */
  text: number;
  /** The URL without its visit ID, if it has one. */
  address: number | null;
  /** Sorted. Kept only with an address. */
  shingles: Uint32Array;
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

export function fingerprintOf(frame: string[], words: string[], address: string | null): Fingerprint {
  const padded = ['', ...words, '', ''];
  const distinct = new Set<number>();
  for (let end = SHINGLE_WORDS; end <= padded.length; end++) {
    distinct.add(hashOf(padded.slice(end - SHINGLE_WORDS, end).join(' ')));
  }
  const shingles = Uint32Array.from(distinct).sort();
  const keepsShingles = address !== null && shingles.length <= MAX_KEPT_SHINGLES;
  return {
    frame: hashOf([...new Set(frame)].sort().join('\n')),
    text: hashOf(shingles.join()),
    address: keepsShingles ? hashOf(address) : null,
    shingles: keepsShingles ? shingles : new Uint32Array(),
  };
}

/** No share of common shingles is safe: one price can be all that parts two products under a long menu. */
export function isNearIdentical(one: Fingerprint, other: Fingerprint): boolean {
  if (one.frame !== other.frame) return false;
  if (one.text === other.text) return true;
  if (one.address === null || one.address !== other.address) return false;
  const shared = countShared(one.shingles, other.shingles);
  const differing = one.shingles.length + other.shingles.length - 2 * shared;
  return differing <= Math.min(VISIT_TOLERANCE, shared);
}

function countShared(sorted: Uint32Array, otherSorted: Uint32Array): number {
  let shared = 0;
  let at = 0;
  for (const shingle of sorted) {
    while (at < otherSorted.length && otherSorted[at]! < shingle) at++;
    if (otherSorted[at] === shingle) shared++;
  }
  return shared;
}
