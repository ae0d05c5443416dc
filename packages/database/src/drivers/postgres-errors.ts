import { codeOf, CrawlfleetError, messageOf, UnavailableError } from '@crawlfleet/model';
import pg from 'pg';
import { isDiskFull } from './disk-full.ts';

/** The parts of a database URL that messages may show. The password is not one. */
export interface Server {
  address: string;
  user: string | undefined;
  database: string | undefined;
}

/**
 * Connection failures, lack of resources, shutdowns, a cancelled statement, a session ended by a time limit,
 * a primary that became a standby.
 */
const TRANSIENT_STATES = /^(08(?!P01)|53|57|55P03|25P0[34]|25006)/;

/** What PgBouncer says when waiting will not help. Its other errors are about the server behind it, or its own limits. */
const POOLER_REFUSALS =
  /authentication failed|no such (user|database)|does not exist|not allowed|login rejected|SSL required|unsupported|pooling mode|config error/i;

/** A prepared statement is gone or already there, or the search path is gone: the session has been swapped. */
const SESSION_SWAPPED = ['26000', '42P05', '42P01', '42883'];

const NETWORK_REASONS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was lost',
  EPIPE: 'the connection was lost',
  ENOTFOUND: 'its name is unknown',
  ETIMEDOUT: 'it did not answer',
};

/** PgBouncer gives all its errors the code of a protocol violation. Postgres's own name the routine that raised them. */
function isFromPooler(error: pg.DatabaseError): boolean {
  return error.code === '08P01' && error.routine === undefined;
}

export function isTransient(error: unknown): boolean {
  if (!(error instanceof pg.DatabaseError)) return false;
  return isFromPooler(error) ? !POOLER_REFUSALS.test(error.message) : TRANSIENT_STATES.test(error.code ?? '');
}

export function lacksTls(error: unknown): boolean {
  return messageOf(error).includes('does not support SSL');
}

function isTlsFailure(error: unknown): boolean {
  return /CERT|SIGNATURE|CRL|^ERR_O?SSL/.test(codeOf(error) ?? '') || lacksTls(error);
}

/** Whether turning TLS on or off may help. 28000 is a refusal by pg_hba.conf, whose rules tell the two apart. */
export function isAboutTls(error: unknown): boolean {
  return isTlsFailure(error) || codeOf(error) === '28000' || messageOf(error) === 'SSL required';
}

export function failureBehindPooler({ address }: Server, error: unknown): unknown {
  if (!SESSION_SWAPPED.includes(codeOf(error) ?? '')) return error;
  return new CrawlfleetError(
    'database_pooler',
    `The pooler at ${address} shares sessions between connections: put it in session mode, or connect to Postgres itself.`,
  );
}

export function unavailable({ address }: Server, error: unknown): UnavailableError {
  const message = messageOf(error).replace('timeout expired', 'it did not answer');
  const reason = isDiskFull(error) ? 'its disk is full' : (NETWORK_REASONS[codeOf(error) ?? ''] ?? message);
  return new UnavailableError('database_unavailable', `Postgres at ${address} is unavailable: ${reason}.`);
}

/** Sorts a failure to connect into permanent ones and those worth retrying. */
export function connectionFailure(server: Server, error: unknown): CrawlfleetError {
  if (error instanceof CrawlfleetError) return error;
  const where = `Postgres at ${server.address}`;
  const code = codeOf(error) ?? '';
  const message = messageOf(error);
  if (code === '28P01' || /client password must be|(password|SASL) authentication failed/.test(message)) {
    return new CrawlfleetError('database_password', `${where} needs the right password for user "${server.user}".`);
  }
  if (code === '3D000' || /^no such database|^database ".*" does not exist/.test(message)) {
    return new CrawlfleetError('database_missing', `${where} has no database "${server.database}": create it first.`);
  }
  if (error instanceof pg.DatabaseError && !isTransient(error)) {
    return new CrawlfleetError('database_forbidden', `${where} refused the connection: ${message}.`);
  }
  if (isTlsFailure(error)) {
    return new CrawlfleetError(
      'database_tls',
      `TLS with ${where} failed (${message}): check sslmode and sslrootcert in the URL.`,
    );
  }
  return unavailable(server, error);
}
