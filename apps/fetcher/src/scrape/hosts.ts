import type { Settings } from '@crawlfleet/model';
import { systemClock, type Host, type HostLease, type HostSession } from '@crawlfleet/session';
import { LRUCache } from 'lru-cache';
import { HostLines } from './host-lines.ts';

/** The right to send to a host, until it is released. */
export interface HostTurn extends Pick<Host, 'now' | 'waitMs' | 'minDelayMs' | 'pace' | 'banned' | 'closedUntil'> {
  /** If the right runs out: asked before each request, or a rendering, for as long as that may take. */
  extendToCover?: HostLease['extendToCover'];
  /** Called once. The session's gate has the host's pace, and when it is ready again. */
  release(session: HostSession): Promise<void> | void;
}

/** Gives the host's IP address, or null if that is not known. */
export type AddressLookup = () => Promise<string | null>;

/** Where scrapes get their turns. A scrape holds one at a time: for one attempt at a URL, or one rendering. */
export interface ScrapeHosts {
  /** Waits until nobody else has the host. Rejects with the signal's reason. */
  take(host: string, settings: Settings, signal: AbortSignal, addressOf: AddressLookup): Promise<HostTurn>;
}

type Rest = Pick<HostSession['gate'], 'pace' | 'readyAt' | 'closedUntil'>;

/** For the scrapes of one process, in the order in which they ask. */
export function hostsInMemory(): ScrapeHosts {
  const lines = new HostLines();
  const rests = new LRUCache<string, Rest>({ max: 10_000 });

  function turnAt(host: string, end: () => void): HostTurn {
    const [rest, now] = [rests.get(host), systemClock.wall()];
    return {
      now,
      waitMs: Math.max((rest?.readyAt ?? 0) - systemClock.monotonic(), 0),
      pace: rest?.pace,
      banned: false,
      closedUntil: rest?.closedUntil && rest.closedUntil > now ? rest.closedUntil : null,
      release({ gate: { pace, readyAt, closedUntil } }) {
        rests.set(host, { pace, readyAt, closedUntil });
        end();
      },
    };
  }

  return { take: async (host, _settings, signal) => turnAt(host, await lines.enter(host, signal)) };
}
