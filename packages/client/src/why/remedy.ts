import type { Problem, SettingsInput } from '@crawlfleet/model';

export interface RetryOf {
  host: string;
  code: string;
}

/** One way past an obstacle. */
export interface Remedy {
  /** In words that follow "To get it,". */
  does: string;
  /** What must hold for it to work or be right, such as "if you run example.org". */
  condition?: string;
  settings?: SettingsInput;
  addsSeed?: true;
  unban?: { host: string; everywhere: boolean };
  /** Queues the URL's own failure again, once the settings have changed. */
  retry?: RetryOf;
  /** Has the host tried afresh, before the URL is queued. */
  reset?: RetryOf;
  resumes?: true;
  recrawls?: true;
}

export interface Obstacle extends Problem {
  /** Any one of them will do. With none, there is no way past. */
  remedies: Remedy[];
}

export const ADD_SEED: Remedy = { does: 'add it as a seed', addsSeed: true };
