export type { FetchFailure } from '@crawlfleet/rules';
export { HttpClient } from './client.ts';
export { HostCookies } from './cookies.ts';
export { decodeResponse } from './decode-response.ts';
export { ABORTED, SEND_AGAIN, STALE_CONNECTION } from './failures.ts';
export type { FetchRequest, FetchResult } from './fetch-types.ts';
export { ResponseCache, type DecodedResponse, type DecodedResult } from './response-cache.ts';
