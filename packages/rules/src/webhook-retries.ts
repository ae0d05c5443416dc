const [MINUTE, HOUR] = [60, 3600];

/** After the first, second, ... failure in a row. The first few are short, so that a command can wait for them. */
const DELAY_SECONDS = [1, 2, 4, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR];
const MAX_DELAY_MS = 10 * HOUR * 1000;
const STOP_AFTER_MS = 72 * HOUR * 1000;
const JITTER = 0.2;

export interface FailedDelivery {
  /** In a row, with this one. */
  failures: number;
  /** Since the first of them. */
  failingMs: number;
  status: number | null;
  retryAfterMs: number | null;
}

/** The wait before a webhook's next attempt. Null if there is to be none until the user asks. */
export function webhookDelayOf(
  { failures, failingMs, status, retryAfterMs }: FailedDelivery,
  random = Math.random(),
): number | null {
  const seconds = DELAY_SECONDS[failures - 1];
  // Time alone would stop a webhook after two attempts, if no process ran between them.
  if (status === 410 || (seconds === undefined && failingMs >= STOP_AFTER_MS)) return null;
  const backOff = (seconds === undefined ? MAX_DELAY_MS : seconds * 1000) * (1 - JITTER * random);
  return Math.round(Math.min(Math.max(backOff, retryAfterMs ?? 0), MAX_DELAY_MS));
}
