import { keepingPlace } from './live.ts';

/** A notice stays at least this long, so that it can be read. */
const READING_MS = 6000;

const statesOf = (): string =>
  [...document.querySelectorAll<HTMLElement>('[data-state]')].map(({ dataset }) => dataset['state']).join();

const firstStates = statesOf();

/** A notice such as "Paused news." is about the page as it was sent, so it goes once a `data-state` differs. */
export function dropOldNotices(): void {
  if (performance.now() < READING_MS || statesOf() === firstStates) return;
  for (const notice of document.querySelectorAll('#notice, main > #refusal')) keepingPlace(() => notice.remove());
}
