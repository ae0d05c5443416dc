export const ROLES = ['scheduler', 'fetcher', 'parser'] as const;
export type Role = (typeof ROLES)[number];

/** What a worker measured over its last few seconds. */
export interface Load {
  /** URLs a second. */
  rate: number;
  /** From 0 to 1: how much of its capacity, or of its core, was in use. */
  busy: number;
  /** From 0 to 1: the share of the time in which a commit was waiting for the database. */
  committing: number;
  /** Why it is waiting for its network, the database or the archive; null if it is not. */
  trouble: string | null;
}

/** A role that runs until it is stopped. */
export interface Running {
  /** Settles once the role has drained: after `stop`, after its quota of jobs, or with a fatal error. */
  readonly ended: Promise<void>;
  /** Takes no more work, commits what it has and releases its leases. */
  stop(): void;
}
