import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '@crawlfleet/core/settings';
import { addChore, finishChores, reopen } from '../chores/chores.ts';
import type { Crawl } from '../crawls.ts';
import type { Database } from '../database/database.ts';
import { toJson } from '../encode.ts';
import { lockOffers } from '../schedule/offers.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { control } from './lifecycle.ts';
import { forgetSetAside } from './set-aside.ts';

type Name = keyof Settings;

const ADMISSION: Name[] = ['scope', 'include', 'exclude', 'stripParam', 'maxDepth'];
const BUDGETS: Name[] = ['maxPages', 'maxPagesPerHost', 'maxPagesPerDomain', 'maxTime'];
const REACH: Name[] = ['allowPrivate', 'allowAddress', 'ca', 'insecure', 'proxy', 'header', 'cookie', 'userAgent'];

/** Replaces the given settings and applies them to the queued URLs. Returns the names of those that differed. */
export async function changeSettings(database: Database, crawl: Crawl, given: Partial<Settings>): Promise<Name[]> {
  const changed = await control(database, crawl, (ledger) => applySettings(ledger, given));
  await finishChores(database, crawl.id);
  return changed;
}

export async function applySettings(ledger: Ledger, given: Partial<Settings>): Promise<Name[]> {
  const { sql, crawl } = ledger;
  const { settings, reason } = crawl;
  const names = (Object.keys(given) as Name[]).filter((name) => !isDeepStrictEqual(given[name], settings[name]));
  const touches = (group: Name[]): boolean => names.some((name) => group.includes(name));
  if (names.length === 0) return names;
  await sql.query('UPDATE crawls SET settings = $2, settings_version = settings_version + 1 WHERE id = $1', [
    crawl.id,
    toJson({ ...settings, ...given }),
  ]);
  if (touches(ADMISSION)) await addChore(ledger, 'rejudge');
  if (touches(REACH)) await forgetSetAside(sql, crawl.id, null);
  if (touches(BUDGETS)) {
    // A scheduler that planned by the old limits must not hold a queue after this.
    await lockOffers(sql);
    await sql.query('UPDATE queues SET held_by = NULL WHERE crawl_id = $1 AND held_by IS NOT NULL', [crawl.id]);
    if (reason !== null) await reopen(ledger);
  }
  return names;
}
