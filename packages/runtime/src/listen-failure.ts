import { codeOf, CrawlfleetError, messageOf } from '@crawlfleet/model';

export function listenFailure(error: unknown, host: string, port: number, flag: string): CrawlfleetError {
  const cause = codeOf(error) === 'EADDRINUSE' ? `the port is in use; choose another with ${flag}` : messageOf(error);
  return new CrawlfleetError('cannot_listen', `Cannot listen on ${host}:${port}: ${cause}.`);
}
