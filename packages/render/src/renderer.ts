import { CrawlfleetError, type Log } from '@crawlfleet/model';
import type { RenderJob, RenderResult } from './job.ts';

export interface RendererOptions {
  executable: string;
  log: Log;
  /** Pages rendered at once. Further jobs wait their turn. */
  concurrency?: number;
}

export class Renderer {
  constructor(readonly options: RendererOptions) {}

  /** Starts the browser now, to learn whether it can start. Otherwise the first job does. */
  async start(): Promise<void> {
    throw new CrawlfleetError('browser_failed', 'This build cannot drive a browser yet.');
  }

  async render(_job: RenderJob): Promise<RenderResult> {
    return { problem: { code: 'browser_failed', message: 'This build cannot drive a browser yet.' } };
  }

  async close(): Promise<void> {}
}
