// A seed that was typed without a scheme starts as http://, and moves to HTTPS if nothing speaks HTTP there.
import type { FetchResult } from '@crawlfleet/http';

const NO_HTTP = /^(?:connection_\w+|connect_timeout|response_timeout|no_route|bad_response|proxy_tunnel_failed)$/;
const NO_TLS = new Set(['tls_not_offered', 'tls_interrupted']);
const GATEWAY_ERRORS = new Set([502, 503, 504]);

/** On the same port, if the URL names one. */
export function withHttps(plainUrl: string): string {
  return plainUrl.replace(/^http(:\/\/[^/]*?)(?::443)?(?=\/|$)/, 'https$1');
}

/** Goes by the first answer to an origin's robots.txt. */
export function speaksNoHttp(origin: string, result: FetchResult): boolean {
  if ('failure' in result) return NO_HTTP.test(result.failure.code);
  const { status, address } = result.capture;
  // nginx, Apache and Go answer 400 to plain HTTP on a TLS port. A proxy answers for a server that it cannot reach.
  return (status === 400 && hasPort(origin)) || (address === null && GATEWAY_ERRORS.has(status));
}

/**
 * Whether the first answer over HTTPS is reason to move there. A bad certificate is, so that the user hears of it, but
 * not while port 80 may still come back.
 */
export function speaksHttps(plainOrigin: string, result: FetchResult, isLastTry: boolean): boolean {
  if (!('failure' in result)) return true;
  const { code } = result.failure;
  return code.startsWith('tls_') && !NO_TLS.has(code) && (isLastTry || hasPort(plainOrigin));
}

function hasPort(origin: string): boolean {
  return new URL(origin).port !== '';
}
