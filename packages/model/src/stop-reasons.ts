import type { StopReason } from './rows.ts';
import { flagOf } from './words.ts';

const TROUBLES = {
  siteAway: 'with a site away',
  signedOut: 'on being signed out',
  proxiesDead: 'with every proxy dead',
};

/** Why a crawl stopped with URLs queued, though no limit was reached. */
export type TroubleReason = keyof typeof TROUBLES;

export function isTrouble(reason: StopReason | TroubleReason | null): reason is TroubleReason {
  return reason !== null && reason in TROUBLES;
}

/** To follow "stopped" or a state, as in "paused at --max-storage". */
export function reasonPhrase(reason: StopReason | TroubleReason): string {
  return isTrouble(reason) ? TROUBLES[reason] : `at ${flagOf(reason)}`;
}
