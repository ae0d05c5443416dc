// Stylesheets may import each other without end. A limit on their depth alone would not do, since each may name many.

/** An asset's nesting is 0 if a page embeds it. One that is nested further than this is left out. */
export const MAX_NESTING = 32;

/** The nesting of the `count` URLs that an asset embeds: one more, and two more for each doubling of their number. */
export function nestingWithin(nesting: number, count: number): number {
  if (nesting >= MAX_NESTING) return MAX_NESTING + 1;
  return Math.min(nesting + 1 + Math.ceil(2 * Math.log2(Math.max(count, 1))), MAX_NESTING);
}
