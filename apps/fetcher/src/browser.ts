import type { Log } from '@crawlfleet/model';
import type { Renderer, RenderJob, RenderResult } from '@crawlfleet/render';
import pLimit from 'p-limit';
import { renderCapacity, usableCores, usableMemory } from './render-capacity.ts';

export const RENDER_CAPACITY = renderCapacity(usableCores(), usableMemory());

/** A fetcher's browser. Nothing of it is loaded or started before the first page needs it. */
export class Browser {
  /** Runs work within the capacity. */
  readonly inTab = pLimit(RENDER_CAPACITY);
  /** For pages that may have killed a fetcher, so that they do not share the blame. */
  readonly oneAtATime = pLimit(1);
  readonly #start: () => Promise<Renderer>;
  #renderer: Promise<Renderer> | undefined;

  constructor(executable: string, log: Log) {
    this.#start = async () => {
      const { Renderer } = await import('@crawlfleet/render');
      const renderer = new Renderer({ executable, log, concurrency: RENDER_CAPACITY });
      await renderer.start();
      return renderer;
    };
  }

  /** How many more pages could be rendered at once. */
  get room(): number {
    return RENDER_CAPACITY - this.inTab.activeCount;
  }

  /** Throws if the browser cannot start, which is the fetcher's fault and no page's. */
  start(): Promise<Renderer> {
    return (this.#renderer ??= this.#start());
  }

  async render(job: RenderJob): Promise<RenderResult> {
    return (await this.start()).render(job);
  }

  async close(): Promise<void> {
    await (await this.#renderer?.catch(() => undefined))?.close();
  }
}
