import { sizeOfRequest, type ParsedPage } from '@crawlfleet/model';

/** A thread stops reading, and a commit takes no further entry, past this size. It bounds their time and memory. */
export const MAX_COMMIT_SIZE = 60_000;

/** Counted in links. Fields and a plug-in's record and requests count as a link for every hundred characters. */
export function commitSizeOf({ links, sitemaps, feeds, assets, fields, data, requests }: ParsedPage): number {
  let characters = fields || data ? JSON.stringify([fields, data]).length : 0;
  for (const request of requests?.values() ?? []) characters += sizeOfRequest(request);
  return 1 + links.length + sitemaps.length + feeds.length + assets.length + characters / 100;
}
