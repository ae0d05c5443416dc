import type { Settings } from '@crawlfleet/model';
import type { SessionTools } from '@crawlfleet/session';
import type { LoadedPlugin, ThreadPool } from '@crawlfleet/threads';
import type { Browser } from '../browser.ts';
import type { Sessions } from './sessions.ts';

/** What one scrape works with. */
export interface ScrapeContext {
  /** Keeps its browser's cookies and cache from other scrapes. */
  id: number;
  settings: Settings;
  tools: SessionTools;
  sessions: Sessions;
  threads: ThreadPool;
  plugin: LoadedPlugin | undefined;
  browser: Browser | undefined;
}
