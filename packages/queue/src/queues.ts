/** Jobs only name rows in the database, so a job may be lost or come twice. */
export interface Jobs {
  fetch: { leases: string[] };
  parse: { segments: string[] };
}
export type QueueName = keyof Jobs;

export interface Consumer {
  /** Takes no more jobs, and waits for the active ones. */
  stop(): Promise<void>;
}

export interface Queues {
  readonly shared: boolean;
  send<Name extends QueueName>(name: Name, jobs: Jobs[Name][]): Promise<void>;
  /** Holds at most `concurrency` jobs at once. A job whose handler throws is dropped. */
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
