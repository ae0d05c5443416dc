/** What came of the requests of a batch or a crawl. Each attempt counts, and so do requests for robots.txt. */
export interface RequestCounts {
  responses: number;
  /** The sum of their times. */
  responseMs: number;
  /** Of the responses. A site that has no robots.txt is not in error. */
  http4xx: number;
  http5xx: number;
  /** The name, the connection or the transfer failed. */
  unanswered: number;
  /** Those of them that timed out, and the sum of their times. */
  timeouts: number;
  timeoutMs: number;
}

export const NO_REQUESTS: Readonly<RequestCounts> = {
  responses: 0,
  responseMs: 0,
  http4xx: 0,
  http5xx: 0,
  unanswered: 0,
  timeouts: 0,
  timeoutMs: 0,
};
