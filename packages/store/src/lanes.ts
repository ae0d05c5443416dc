/**
 * A host's frontier is served lane by lane. The first holds all that spends no page budget: revisits, assets and
 * external links. A parked retry waits until its crawl has nothing else to do.
 */
export const LANE = { revisit: 0, fresh: 1, retry: 2, lastRetry: 3, parked: 4 } as const;

/** The database's clock in milliseconds since 1970, as the retry lanes and origins keep time. */
export const NOW_MS = '(extract(epoch FROM now()) * 1000)::float8';
