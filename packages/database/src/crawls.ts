import {
  CrawlfleetError,
  DEFAULT_SETTINGS,
  type CrawlState,
  type Settings,
  type StopReason,
  type TroubleReason,
} from '@crawlfleet/model';
import { exclusiveLock } from './crawl-lock.ts';
import type { Sql, Statement } from './database.ts';

export interface Crawl {
  id: number;
  name: string;
  state: CrawlState;
  reason: StopReason | TroubleReason | null;
  settings: Settings;
  settingsVersion: number;
  round: number;
  /** How often `reparse` has been run. */
  reparses: number;
  lastUrlId: number;
  createdAt: Date;
  endedAt: Date | null;
}

// A crawl that is being deleted is already gone to everyone but the deleter.
const CRAWLS = `
  SELECT id, name, state, reason, settings, settings_version AS "settingsVersion", round, reparses,
         last_url_id AS "lastUrlId", created_at AS "createdAt", ended_at AS "endedAt"
  FROM crawls WHERE state <> 'deleting'`;

/** Settings that a later release adds take their defaults in crawls stored before it. */
export function withDefaults(stored: Partial<Settings>): Settings {
  return { ...DEFAULT_SETTINGS, ...stored };
}

export const crawlOf = (stored: Crawl): Crawl => ({ ...stored, settings: withDefaults(stored.settings) });

async function select(sql: Sql, rest: string, parameters: (string | number)[] = []): Promise<Crawl[]> {
  return (await sql.query<Crawl>(`${CRAWLS} ${rest}`, parameters)).map(crawlOf);
}

export function listCrawls(sql: Sql): Promise<Crawl[]> {
  return select(sql, 'ORDER BY id DESC');
}

export async function findCrawl(sql: Sql, name: string): Promise<Crawl | undefined> {
  return name.includes('\0') ? undefined : (await select(sql, 'AND name = $1', [name]))[0];
}

/** Those whose rows and bytes are not all gone yet, with the names that they had. An abandoned copy had none. */
export function halfDeletedCrawls(sql: Sql): Promise<Pick<Crawl, 'id' | 'name'>[]> {
  return sql.query(`SELECT id, split_part(name, ' ', 4) AS name FROM crawls WHERE state = 'deleting' ORDER BY id`);
}

export const halfDeletedMessage = (name: string): string =>
  `The crawl ${JSON.stringify(name)} is only partly deleted. If nothing is at work on that, \`delete\` finishes it.`;

export async function requireCrawl(sql: Sql, name: string): Promise<Crawl> {
  const crawl = await findCrawl(sql, name);
  if (crawl) return crawl;
  const isHalfDeleted = name !== '' && (await halfDeletedCrawls(sql)).some((each) => each.name === name);
  throw new CrawlfleetError(
    'no_such_crawl',
    isHalfDeleted ? halfDeletedMessage(name) : `There is no crawl named ${JSON.stringify(name)}.`,
  );
}

/** `crawlOf` completes its row. */
export const selectCrawl = (id: number): Statement<Crawl> => [`${CRAWLS} AND id = $1`, [id]];

export async function crawlById(sql: Sql, id: number): Promise<Crawl | undefined> {
  return (await sql.query(...selectCrawl(id))).map(crawlOf)[0];
}

/** Takes the crawl's lock exclusively, which waits for the commits that are under way, and reads the crawl. */
export async function lockCrawl(sql: Sql, id: number): Promise<Crawl | undefined> {
  const [, crawl] = await Promise.all([sql.query(`SELECT ${exclusiveLock('$1')}`, [id]), crawlById(sql, id)]);
  return crawl;
}

/** Names this database among others that share a Redis. */
export async function installationId(sql: Sql): Promise<string> {
  const [row] = await sql.query<{ id: string }>('SELECT id FROM installation');
  return row?.id ?? '';
}

export function deletedError({ name }: Crawl): CrawlfleetError {
  return new CrawlfleetError('no_such_crawl', `The crawl ${JSON.stringify(name)} has been deleted.`);
}
