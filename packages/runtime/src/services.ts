import type { Archives } from '@crawlfleet/archive';
import type { Log, Meter } from '@crawlfleet/model';
import type { Queues } from '@crawlfleet/queue';
import type { Database } from '@crawlfleet/store';

/** All that a role works with. A laptop and a fleet differ only in what stands behind these. */
export interface Services {
  database: Database;
  queues: Queues;
  archives: Archives;
  log: Log;
  meter: Meter;
}
