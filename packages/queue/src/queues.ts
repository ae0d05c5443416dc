import type { Log } from '@crawlfleet/model';

/** Jobs only name rows in the database, so a job may be lost or come twice. */
export interface Jobs {
  fetch: { leases: string[] };
  /** Only fetchers that have a browser take these. */
  render: { leases: string[] };
  parse: { entries: string[] };
  [ofPlugin: `parse.${string}`]: { entries: string[] };
}
export type QueueName = keyof Jobs;
type ParseQueue = Exclude<QueueName, 'fetch' | 'render'>;

/** Each plug-in has a queue of its own, so that a parser never sees work that it cannot do. */
export function parseQueueOf(plugin: string | null): ParseQueue {
  return plugin === null ? 'parse' : `parse.${plugin}`;
}

export const isParseQueue = (name: QueueName): boolean => name !== 'fetch' && name !== 'render';

/** Sends a job for each backlog entry to the parsers that have its plug-in. */
export async function sendToParsers(queues: Queues, entries: { id: string; plugin: string | null }[]): Promise<void> {
  const plugins = [...new Set(entries.map(({ plugin }) => plugin))];
  const jobsOf = (plugin: string | null): Jobs['parse'][] =>
    entries.filter((entry) => entry.plugin === plugin).map(({ id }) => ({ entries: [id] }));
  await Promise.all(plugins.map((plugin) => queues.send(parseQueueOf(plugin), jobsOf(plugin))));
}

/** A handler that never rejects, and starts only after its caller has returned. */
export function droppingFailures<Job>(queue: QueueName, handle: (job: Job) => Promise<void>, log: Log) {
  return (job: Job): Promise<void> =>
    Promise.resolve(job)
      .then(handle)
      .catch((err: unknown) => log.error({ err, queue }, 'A job failed and was dropped.'));
}

export interface Consumer {
  /** Takes no more jobs, and waits for the active ones. */
  stop(): Promise<void>;
}

export interface Queues {
  readonly shared: boolean;
  send<Name extends QueueName>(name: Name, jobs: Jobs[Name][]): Promise<void>;
  /** Holds at most `concurrency` jobs from the queue at once. A job whose handler throws is dropped. */
  consume<Name extends QueueName>(
    name: Name,
    concurrency: number,
    handle: (job: Jobs[Name]) => Promise<void>,
  ): Consumer;
  /** How many jobs wait. */
  depth(name: QueueName): Promise<number>;
  /** Tells the schedulers that there may be work. Never throws, and may be lost. */
  wake(): void;
  /** Returns the function that stops listening. */
  onWake(listener: () => void): () => void;
  close(): Promise<void>;
}
