import { lockCrawl, type Crawl } from '../crawls.ts';
import type { Database, Session } from '../database/database.ts';
import { foldAllDeltas } from '../deltas.ts';
import { CrawlChanges } from './crawl-changes.ts';

/** A transaction that has a crawl to itself. Its changes are written at its end. */
export class CrawlTransaction extends CrawlChanges {
  readonly sql: Session;

  constructor(sql: Session, crawl: Crawl) {
    super(crawl);
    this.sql = sql;
  }
}

/** Runs `work` while it holds the crawl's lock exclusively: not for the path of a page. Undefined if the crawl is gone. */
export function withCrawlTransaction<Result>(
  database: Database,
  crawlId: number,
  work: (transaction: CrawlTransaction) => Promise<Result>,
): Promise<Result | undefined> {
  return database.transaction(async (sql) => {
    const crawl = await lockCrawl(sql, crawlId);
    if (!crawl) return undefined;
    const transaction = new CrawlTransaction(sql, crawl);
    const result = await work(transaction);
    await sql.batch(transaction.statements());
    await foldAllDeltas(sql, crawlId);
    return result;
  });
}
