import type { Settings } from '@crawlfleet/model';
import { crawlById } from './crawls.ts';
import type { Sql } from './database.ts';

const MAX_CRAWLS = 256;

/** Gives the same object for as long as a crawl's settings stay the same, so others can cache by its identity. */
export class SettingsCache {
  readonly #sql: Sql;
  readonly #crawls = new Map<number, { settingsVersion: number; settings: Settings }>();

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** At least this version. Undefined if the crawl is gone. */
  async of(crawlId: number, version: number): Promise<Settings | undefined> {
    const known = this.#crawls.get(crawlId);
    if (known && known.settingsVersion >= version) return known.settings;
    const crawl = await crawlById(this.#sql, crawlId);
    if (this.#crawls.size >= MAX_CRAWLS) this.#crawls.clear();
    if (crawl) this.#crawls.set(crawlId, crawl);
    return crawl?.settings;
  }
}
