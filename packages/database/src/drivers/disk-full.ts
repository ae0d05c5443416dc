import { codeOf, CrawlfleetError, messageOf } from '@crawlfleet/model';

/** Node's codes, and Postgres's. A Postgres that stops altogether leaves only its last words. */
export function isDiskFull(error: unknown): boolean {
  return (
    ['ENOSPC', 'EDQUOT', '53100'].includes(codeOf(error) ?? '') ||
    /: (No space left on device|(Disk q|Q)uota exceeded)$/.test(messageOf(error))
  );
}

export function diskFull(folder: string): CrawlfleetError {
  return new CrawlfleetError(
    'disk_full',
    `The disk that holds ${folder} is full: free some space, and run the command again.`,
  );
}
