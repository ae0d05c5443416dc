import type { Archives } from '@crawlfleet/archive/open';
import type { Log } from '@crawlfleet/core/log';
import type { Meter } from '@crawlfleet/core/meter';
import type { Queues } from '@crawlfleet/queue/queues';
import type { Database } from '@crawlfleet/store/database/database';

/** All that a role works with. A laptop and a fleet differ only in what stands behind these. */
export interface Services {
  database: Database;
  queues: Queues;
  archives: Archives;
  log: Log;
  meter: Meter;
}
