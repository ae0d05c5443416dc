import { UnavailableError } from '@crawlfleet/model';
import { sendToParsers, type Queues } from '@crawlfleet/queue';

/** Puts backlog entries at the back of the parse queue. */
export async function sendEntries(queues: Queues, entries: { id: string; plugin: string | null }[]): Promise<void> {
  await sendToParsers(queues, entries).catch((error: unknown) => {
    // A scheduler sends them again once Redis is back.
    if (!(error instanceof UnavailableError)) throw error;
  });
}
