import type { ParsedPage } from '@crawlfleet/model';

/** A thread stops reading, and a commit takes no further entry, past this size. It bounds their time and memory. */
export const MAX_COMMIT_SIZE = 60_000;

/** Counted in links. Fields and a plug-in's record count as a link for every hundred characters. */
export function commitSizeOf({ links, sitemaps, feeds, assets, fields, data }: ParsedPage): number {
  const characters = fields || data ? JSON.stringify([fields, data]).length : 0;
  return 1 + links.length + sitemaps.length + feeds.length + assets.length + characters / 100;
}
