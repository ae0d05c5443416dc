import type { Archives } from '@crawlfleet/archive';
import type { Database } from '@crawlfleet/database';
import type { Log, Meter } from '@crawlfleet/model';
import type { Queues } from '@crawlfleet/queue';

/** A role's dependencies. Embedded mode and a fleet differ only in their implementations. */
export interface Services {
  database: Database;
  queues: Queues;
  archives: Archives;
  log: Log;
  meter: Meter;
}
