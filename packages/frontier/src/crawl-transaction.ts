import { lockCrawl, type Crawl, type Database, type Session } from '@crawlfleet/database';
import { CrawlChanges } from './crawl-changes.ts';
import { foldAllDeltas } from './deltas.ts';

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
    await sql.batch({ changes: transaction.statements() });
    await foldAllDeltas(sql, crawlId);
    return result;
  });
}

/** Lets a finished crawl run again. */
export async function reopen({ sql, crawl }: CrawlTransaction): Promise<void> {
  if (crawl.state !== 'finished') return;
  await sql.query(`UPDATE crawls SET state = 'running', reason = NULL, ended_at = NULL WHERE id = $1`, [crawl.id]);
}

/** To be called before these hosts' rows in the frontier are changed. */
export async function lockQueues({ sql, crawl }: CrawlTransaction, hosts: string[]): Promise<void> {
  const statement = 'SELECT FROM queues WHERE host = ANY($2::text[]) AND crawl_id = $1 ORDER BY host FOR UPDATE';
  await sql.query(statement, [crawl.id, [...new Set(hosts)]]);
}
