export { HttpClient } from './client.ts';
export { HostCookies } from './cookies.ts';
export { decodeResponse } from './decode-response.ts';
export { ABORTED, STALE_CONNECTION, type FetchFailure } from './failures.ts';
export { fetchRobots, ROBOTS_MAX_SIZE, type RobotsFile } from './fetch-robots.ts';
export type { FetchRequest, FetchResult } from './fetch-types.ts';
export { ResponseCache, type DecodedResponse, type DecodedResult } from './response-cache.ts';
export { redirectWaitOf, retryAfterOf } from './retry-after.ts';
