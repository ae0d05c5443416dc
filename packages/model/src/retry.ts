import { setTimeout } from 'node:timers/promises';
import { UnavailableError } from './errors.ts';

const RETRY_MS = 500;

/** Waits, but no longer than until the signal. Never rejects. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}

/** Runs `work` again for as long as Postgres, Redis or the archive is unavailable. After the signal, that error is thrown too. */
export async function retryWhileUnavailable<Result>(
  work: () => Promise<Result>,
  giveUp: AbortSignal,
  onTrouble: (message: string | null) => void,
): Promise<Result> {
  for (let failed = false; ; failed = true) {
    try {
      const result = await work();
      if (failed) onTrouble(null);
      return result;
    } catch (error) {
      if (!(error instanceof UnavailableError) || giveUp.aborted) throw error;
      onTrouble(error.message);
      await sleep(RETRY_MS, giveUp);
    }
  }
}
