const SHINGLE_WORDS = 3;
/** Shingles by which two visits to one address may differ: two words, such as a counter's. */
const VISIT_TOLERANCE = 2 * SHINGLE_WORDS;
/** A page with more shingles must match in all of them. */
const MAX_KEPT_SHINGLES = 8192;

export interface Fingerprint {
  /** Of the title, links and media. */
  frame: number;
  /** Of the set of shingles. */
  text: number;
  /** The URL without its visit ID, if it has one. */
  address: number | null;
  /** In the order of the text. Kept only with an address. */
  shingles: Uint32Array;
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/** Adds one hash to another, so that their order counts. */
function mix(hash: number, next: number): number {
  const product = Math.imul(hash ^ next, 0x9e3779b1);
  return (product ^ (product >>> 15)) >>> 0;
}

export function fingerprintOf(frame: string[], words: string[], address: string | null): Fingerprint {
  const hashes = ['', ...words, '', ''].map(hashOf);
  const shingles = new Uint32Array(hashes.length - SHINGLE_WORDS + 1).map((_, start) =>
    hashes.slice(start, start + SHINGLE_WORDS).reduce(mix, 0),
  );
  const keepsShingles = address !== null && shingles.length <= MAX_KEPT_SHINGLES;
  return {
    frame: hashOf([...new Set(frame)].sort().join('\n')),
    text: shingles
      .toSorted()
      .filter((shingle, at, sorted) => shingle !== sorted[at - 1])
      .reduce(mix, 0),
    address: keepsShingles ? hashOf(address) : null,
    shingles: keepsShingles ? shingles : new Uint32Array(),
  };
}

/** No share of common shingles is safe: one price can be all that parts two products under a long menu. */
export function isNearIdentical(one: Fingerprint, other: Fingerprint): boolean {
  if (one.frame !== other.frame) return false;
  if (one.text === other.text) return true;
  if (one.address === null || one.address !== other.address) return false;
  if (one.shingles.length !== other.shingles.length) return false;
  const differing = one.shingles.filter((shingle, at) => shingle !== other.shingles[at]).length;
  return differing <= Math.min(VISIT_TOLERANCE, one.shingles.length / 2);
}
