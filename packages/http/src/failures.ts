import type { IncomingHttpHeaders } from 'node:http';
import { codeOf, messageOf } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';

export type { FetchFailure };

/** Carries a failure through Node's agent and got. */
export class FetchError extends Error {
  readonly failure: FetchFailure;

  constructor(kind: FetchFailure['kind'], code: string, message: string) {
    super(message);
    this.failure = { kind, code, message };
  }
}

export const MAX_HEAD_BYTES = 256 * 1024;

export const ABORTED: FetchFailure = { kind: 'aborted', code: 'aborted', message: 'The request was stopped.' };

export const NOT_HTTP: FetchFailure = {
  kind: 'permanent',
  code: 'bad_response',
  message: 'The server answered with something that is not valid HTTP.',
};

export const HEAD_TOO_LARGE: FetchFailure = {
  kind: 'permanent',
  code: 'headers_too_large',
  message: `The response's headers are larger than ${MAX_HEAD_BYTES / 1024} KiB.`,
};

export const BODY_CUT_SHORT: FetchFailure = {
  kind: 'transient',
  code: 'body_cut_short',
  message: 'The response broke off before the end of its body.',
};

export const CONNECTION_RESET: FetchFailure = {
  kind: 'transient',
  code: 'connection_reset',
  message: 'The server closed the connection without an answer.',
};

/** A reset on a connection that had been idle, so never of a POST. The server may or may not have seen the request. */
export const STALE_CONNECTION: FetchFailure = { ...CONNECTION_RESET };

export const STREAM_REFUSED: FetchFailure = {
  kind: 'transient',
  code: 'http2_failed',
  message: 'The server keeps refusing HTTP/2 streams.',
};

export const HTTP2_FAILED: FetchFailure = {
  kind: 'transient',
  code: 'http2_failed',
  message: 'The server reset the stream, or broke the rules of HTTP/2.',
};

/** The request is safe to repeat, and will then go on another connection, or over the other protocol. */
export const SEND_AGAIN: FetchFailure = {
  kind: 'transient',
  code: 'http2_failed',
  message: 'The server gave no whole answer over HTTP/2.',
};

export const PROXY_AUTH: FetchFailure = {
  kind: 'permanent',
  code: 'proxy_auth',
  message: 'The proxy wants a valid user name and password; give them as http://USER:PASSWORD@HOST:PORT.',
};

/**
 * Without a tunnel, an answer may be the proxy's or the site's. A proxy's own 407 has Proxy-Authenticate, which it does
 * not pass on from a site (RFC 9110 §11.7.1). Tinyproxy answers a wrong password with a 401 in its own realm.
 */
export function proxyAuthFailureOf(status: number, headers: IncomingHttpHeaders): FetchFailure | null {
  if (status === 407 && headers['proxy-authenticate']) return PROXY_AUTH;
  if (status !== 407 && !(status === 401 && headers['www-authenticate'] === 'Basic realm="Tinyproxy"')) return null;
  const message = `The answer was ${status}: the proxy wants a valid user name and password, unless the site sent that.`;
  return { kind: 'permanent', code: 'proxy_or_site_auth', message };
}

export type Stage = 'connect' | 'response' | 'body';

export function timeoutFailure(stage: Stage, timeout: number): FetchFailure {
  const what = { connect: 'No connection was made', response: 'No answer came', body: 'The body did not end' }[stage];
  return {
    kind: stage === 'body' ? 'transient' : 'unreachable',
    code: `${stage}_timeout`,
    message: `${what} within the time limit of ${timeout / 1000} s (--timeout).`,
  };
}

export function privateAddressError(host: string, address: string): FetchError {
  const subject = host === address ? `${address} is` : `${host} resolves to ${address},`;
  const remedy = 'allow it with --allow-address or --allow-private';
  return new FetchError('refused', 'private_address', `${subject} a private address; ${remedy}.`);
}

export function connectError(error: unknown, host: string, port: number): FetchError {
  const code = codeOf(error);
  const place = `${host} on port ${port}`;
  switch (code) {
    case 'ECONNREFUSED':
      return new FetchError('unreachable', 'connection_refused', `${place} refused the connection.`);
    case 'ETIMEDOUT':
      return new FetchError('unreachable', 'connect_timeout', `The connection to ${place} timed out.`);
    case 'EHOSTUNREACH':
    case 'ENETUNREACH':
      return new FetchError('unreachable', 'no_route', `There is no route to ${host}.`);
    case 'EMFILE':
    case 'ENFILE':
      return new FetchError(
        'transient',
        'too_many_open_files',
        'This process may open no more connections; raise `ulimit -n` or lower --concurrency.',
      );
    default:
      return new FetchError('unreachable', 'connection_failed', `The connection to ${place} failed (${code}).`);
  }
}

export function missingIssuerError(
  host: string,
  { reason, isTransient }: { reason: string; isTransient: boolean },
): FetchError {
  return new FetchError(
    isTransient ? 'transient' : 'permanent',
    'tls_unknown_issuer',
    `${host} omits the certificate of its issuer, which could not be fetched ${reason} Give it with --ca FILE, or skip the check with --insecure ${host}.`,
  );
}

export function tlsError(error: unknown, host: string): FetchError {
  const code = codeOf(error) ?? 'no reason given';
  const skip = `skip the check with --insecure ${host}`;
  const certificate = (name: string, fault: string): FetchError =>
    new FetchError('permanent', name, `The certificate of ${host} ${fault}.`);
  // Node has no code for a weak certificate: only OpenSSL's words tell.
  const weakness = /(?:\w+ certificate key|signature digest algorithm) too weak|\w+ key too small/i.exec(
    messageOf(error),
  );
  if (weakness || code === 'ERR_TLS_DH_PARAM_SIZE') {
    const message = `${host} uses a key or signature that is too weak for this Node (${weakness?.[0] ?? code}); accept it with --insecure ${host}.`;
    return new FetchError('permanent', 'tls_weak_key', message);
  }
  switch (code) {
    case 'ERR_SSL_UNSUPPORTED_PROTOCOL':
    case 'ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION':
    case 'ERR_SSL_WRONG_SIGNATURE_TYPE':
      return new FetchError(
        'permanent',
        'tls_handshake_failed',
        `${host} offers only an outdated form of TLS (${code}); --insecure ${host} accepts TLS 1.0 and later.`,
      );
    case 'UNABLE_TO_VERIFY_LEAF_SIGNATURE':
    case 'UNABLE_TO_GET_ISSUER_CERT':
    case 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY':
      return certificate(
        'tls_unknown_issuer',
        `has an unknown issuer, often because the server omits an intermediate certificate; give it with --ca FILE, or ${skip}`,
      );
    case 'DEPTH_ZERO_SELF_SIGNED_CERT':
    case 'SELF_SIGNED_CERT_IN_CHAIN':
      return certificate(
        'tls_self_signed',
        `is self-signed or from a private authority; trust it with --ca FILE, or ${skip}`,
      );
    case 'CERT_HAS_EXPIRED':
      return certificate('tls_expired', `has expired; ${skip}`);
    case 'CERT_NOT_YET_VALID':
      return certificate('tls_not_yet_valid', `is not valid yet; check this machine's clock, or ${skip}`);
    case 'ERR_TLS_CERT_ALTNAME_INVALID':
      return certificate('tls_wrong_host', `is for another host; ${skip}`);
    case 'ECONNRESET':
    case 'EPIPE':
    case 'ETIMEDOUT':
    case 'ERR_SSL_TLSV1_ALERT_INTERNAL_ERROR':
      return new FetchError('transient', 'tls_interrupted', `${host} broke off the TLS handshake.`);
    case 'ERR_SSL_WRONG_VERSION_NUMBER':
    case 'ERR_SSL_PACKET_LENGTH_TOO_LONG':
      return new FetchError('permanent', 'tls_not_offered', `${host} does not speak TLS on this port; try http://.`);
    default:
      return /^(?:ERR_|EPROTO$)/.test(code)
        ? new FetchError('permanent', 'tls_handshake_failed', `The TLS handshake with ${host} failed (${code}).`)
        : certificate('tls_bad_certificate', `is not valid (${code}); ${skip}`);
  }
}

/** For an error before a response's headers. Messages of libraries can quote a URL or a header, so only codes are shown. */
export function failureOf(error: unknown): FetchFailure {
  if (error instanceof FetchError) return error.failure;
  const code = codeOf(error) ?? 'no reason given';
  if (code === 'HPE_HEADER_OVERFLOW') return HEAD_TOO_LARGE;
  if (code.startsWith('HPE_')) return NOT_HTTP;
  if (code === 'ECONNRESET' || code === 'EPIPE') return CONNECTION_RESET;
  if (code.startsWith('ERR_SSL_')) {
    // Under TLS 1.3, a server's demand for a client certificate arrives after the handshake.
    const kind = code.endsWith('CERTIFICATE_REQUIRED') ? 'permanent' : 'transient';
    return { kind, code: 'tls_handshake_failed', message: `The server ended the TLS session (${code}).` };
  }
  return { kind: 'transient', code: 'request_failed', message: `The request failed (${code}).` };
}
