import { codeOf, CrawlfleetError, messageOf, UnavailableError } from '@crawlfleet/model';
import pg from 'pg';

/** The parts of a database URL that messages may show. The password is not one. */
export interface Server {
  address: string;
  user: string | undefined;
  database: string | undefined;
}

/** Connection failures, lack of resources, shutdowns, a session ended for idling, a primary that became a standby. */
const TRANSIENT_STATES = /^(08(?!P01)|53|57P|25P03|25006)/;

const NETWORK_REASONS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was lost',
  EPIPE: 'the connection was lost',
  ENOTFOUND: 'its name is unknown',
  ETIMEDOUT: 'it did not answer',
};

export function isTransient(error: unknown): boolean {
  return error instanceof pg.DatabaseError && TRANSIENT_STATES.test(error.code ?? '');
}

export function unavailable({ address }: Server, error: unknown): UnavailableError {
  const message = messageOf(error).replace('timeout expired', 'it did not answer');
  const reason = NETWORK_REASONS[codeOf(error) ?? ''] ?? message;
  return new UnavailableError('database_unavailable', `Postgres at ${address} is unavailable: ${reason}.`);
}

/** Sorts a failure to connect into permanent ones and those worth retrying. */
export function connectionFailure(server: Server, error: unknown): CrawlfleetError {
  const where = `Postgres at ${server.address}`;
  const code = codeOf(error) ?? '';
  const message = messageOf(error);
  if (code === '28P01' || message.includes('client password must be')) {
    return new CrawlfleetError('database_password', `${where} needs the right password for user "${server.user}".`);
  }
  if (code === '3D000') {
    return new CrawlfleetError('database_missing', `${where} has no database "${server.database}": create it first.`);
  }
  if (error instanceof pg.DatabaseError && !isTransient(error)) {
    return new CrawlfleetError('database_forbidden', `${where} refused the connection: ${message}.`);
  }
  if (/CERT|SIGNATURE/.test(code) || message.includes('does not support SSL')) {
    return new CrawlfleetError(
      'database_tls',
      `TLS with ${where} failed (${message}): check sslmode and sslrootcert in the URL.`,
    );
  }
  return unavailable(server, error);
}
