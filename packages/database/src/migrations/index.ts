import type { Sql } from '../database.ts';
import { CRAWLS_SQL } from './001-crawls.ts';
import { SEARCH_SQL } from './002-search.ts';
import { POSITIONS_SQL } from './003-positions.ts';
import { PLUGINS_SQL } from './004-plugins.ts';
import { DELTAS_SQL } from './005-deltas.ts';
import { ADDRESSES_SQL } from './006-addresses.ts';
import { REVISIT_PROBLEMS_SQL } from './007-revisit-problems.ts';
import { COPIES_SQL } from './008-copies.ts';
import { LINK_HINTS_SQL } from './009-link-hints.ts';
import { READ_WITH_SQL } from './010-read-with.ts';
import { DOMAIN_COOKIES_SQL } from './011-domain-cookies.ts';
import { TRAP_LINKS_SQL } from './012-trap-links.ts';
import { SCHEMELESS_SEEDS_SQL } from './013-schemeless-seeds.ts';
import { RENDERS_SQL } from './014-renders.ts';
import { DESCRIPTIONS_SQL } from './015-descriptions.ts';
import { SEARCH_LANGUAGES_SQL } from './016-search-languages.ts';
import { TEXT_SQL } from './017-text.ts';
import { KINDS_SQL } from './018-kinds.ts';
import { LINK_INDEX_SQL } from './019-link-index.ts';
import { SAMPLE_TOTALS_SQL } from './020-sample-totals.ts';
import { SIGN_INS_SQL } from './021-sign-ins.ts';
import { SEED_CREDENTIALS_SQL } from './022-seed-credentials.ts';
import { markCookies, PLAIN_NAMES_SQL } from './023-plain-names.ts';
import { indexAgain, SEARCH_ENTRIES_SQL } from './024-search-entries.ts';
import { LOST_WORK_SQL } from './025-lost-work.ts';
import { LEASE_COUNTS_SQL } from './026-lease-counts.ts';
import { PROXY_POOLS_SQL } from './027-proxy-pools.ts';
import { REQUESTS_SQL } from './028-requests.ts';
import { HIDDEN_COOKIES_SQL } from './029-hidden-cookies.ts';
import { SEARCH_PORTS_SQL } from './030-search-ports.ts';
import { CHANGES_SQL } from './031-changes.ts';
import { AUDIT_MARKS_SQL } from './032-audit-marks.ts';
import { APPEARANCES_SQL } from './033-appearances.ts';
import { ALIASES_SQL } from './034-aliases.ts';
import { WEBHOOKS_SQL } from './035-webhooks.ts';
import { JOBS_SQL } from './036-jobs.ts';
import { HOST_TURNS_SQL } from './037-host-turns.ts';
import { HOST_FIGURES_SQL } from './038-host-figures.ts';
import { DELIVERIES_SQL } from './039-deliveries.ts';

export interface Migration {
  version: number;
  sql: string;
  /** What SQL cannot do. It runs after `sql`, in the same transaction. */
  finish?: (sql: Sql) => Promise<void>;
  /** The oldest schema version whose code can still work on the result. */
  oldestReader: number;
}

/** Add to the end, and never edit one that was released. */
export const MIGRATIONS: Migration[] = [
  { version: 1, sql: CRAWLS_SQL, oldestReader: 1 },
  { version: 2, sql: SEARCH_SQL, oldestReader: 2 },
  // Older code copies a page's position to its next version, which followers would then miss.
  { version: 3, sql: POSITIONS_SQL, oldestReader: 3 },
  // An older parser would read a crawl's pages without its plug-in.
  { version: 4, sql: PLUGINS_SQL, oldestReader: 4 },
  // Older code does not see the deltas.
  { version: 5, sql: DELTAS_SQL, oldestReader: 5 },
  // Older code ignores the limit on an address, and does not note its seeds' origins.
  { version: 6, sql: ADDRESSES_SQL, oldestReader: 6 },
  // Older code would drop the bulk tasks that hold seeds.
  { version: 7, sql: REVISIT_PROBLEMS_SQL, oldestReader: 7 },
  { version: 8, sql: COPIES_SQL, oldestReader: 7 },
  // An older parser would follow the links that --skip-links leaves out.
  { version: 9, sql: LINK_HINTS_SQL, oldestReader: 9 },
  { version: 10, sql: READ_WITH_SQL, oldestReader: 9 },
  // An older fetcher would send neither a domain's cookies nor those of --cookie-file.
  { version: 11, sql: DOMAIN_COOKIES_SQL, oldestReader: 11 },
  // An older fetcher would block again what an ordinary page has freed from a trap.
  { version: 12, sql: TRAP_LINKS_SQL, oldestReader: 12 },
  // Older code cannot read a staged seed without a scheme, and would lose its move to HTTPS.
  { version: 13, sql: SCHEMELESS_SEEDS_SQL, oldestReader: 13 },
  // An older scheduler would end a crawl whose pages wait for a browser.
  { version: 14, sql: RENDERS_SQL, oldestReader: 14 },
  { version: 15, sql: DESCRIPTIONS_SQL, oldestReader: 14 },
  // Older code would write and look for tokens that are not folded.
  { version: 16, sql: SEARCH_LANGUAGES_SQL, oldestReader: 16 },
  // An older parser would take a text that waits to be indexed for a fetched page.
  { version: 17, sql: TEXT_SQL, oldestReader: 17 },
  // Older code would take an asset for a page.
  { version: 18, sql: KINDS_SQL, oldestReader: 18 },
  // An older parser would not note that a crawl's index of links is stale.
  { version: 19, sql: LINK_INDEX_SQL, oldestReader: 19 },
  { version: 20, sql: SAMPLE_TOTALS_SQL, oldestReader: 19 },
  { version: 21, sql: SIGN_INS_SQL, oldestReader: 19 },
  // An older fetcher would look for a seed's password in its URL.
  { version: 22, sql: SEED_CREDENTIALS_SQL, oldestReader: 22 },
  { version: 23, sql: PLAIN_NAMES_SQL, finish: markCookies, oldestReader: 23 },
  { version: 24, sql: SEARCH_ENTRIES_SQL, finish: indexAgain, oldestReader: 23 },
  { version: 25, sql: LOST_WORK_SQL, oldestReader: 25 },
  { version: 26, sql: LEASE_COUNTS_SQL, oldestReader: 25 },
  // Older code takes `proxy` for one URL.
  { version: 27, sql: PROXY_POOLS_SQL, oldestReader: 27 },
  // An older fetcher would send a GET in place of a POST.
  { version: 28, sql: REQUESTS_SQL, oldestReader: 28 },
  { version: 29, sql: HIDDEN_COOKIES_SQL, oldestReader: 28 },
  // Older code would index no port, and show a page's anchors as its text.
  { version: 30, sql: SEARCH_PORTS_SQL, oldestReader: 30 },
  // An older parser would record a change without logging it.
  { version: 31, sql: CHANGES_SQL, oldestReader: 31 },
  { version: 32, sql: AUDIT_MARKS_SQL, oldestReader: 31 },
  // An older parser would take a site's "not found" page for a new one.
  { version: 33, sql: APPEARANCES_SQL, oldestReader: 33 },
  // An older scheduler would end a crawl whose aliases have yet to be compared.
  { version: 34, sql: ALIASES_SQL, oldestReader: 34 },
  // An older scheduler would end a crawl without its event.
  { version: 35, sql: WEBHOOKS_SQL, oldestReader: 35 },
  // An older worker could not match a pattern on the path, and would send a job the wrong events.
  { version: 36, sql: JOBS_SQL, oldestReader: 36 },
  // An older scheduler would fail to offer a host that a scrape has just taken.
  { version: 37, sql: HOST_TURNS_SQL, oldestReader: 37 },
  // An older parser would not count a host's errors.
  { version: 38, sql: HOST_FIGURES_SQL, oldestReader: 38 },
  { version: 39, sql: DELIVERIES_SQL, oldestReader: 38 },
];

/** The newest schema that this code knows. Each session tells the database, in the setting `crawlfleet.schema`. */
export const SCHEMA_VERSION = MIGRATIONS.at(-1)?.version ?? 0;
