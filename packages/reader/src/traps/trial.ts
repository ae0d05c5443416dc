import { type Fingerprint, isNearIdentical } from './fingerprint.ts';
import type { PageSample } from './page-sample.ts';

/** Repeats in a row that make a trap. A real calendar has empty stretches, so it is given longer. */
const REPEATS = 32;
const CALENDAR_REPEATS = 80;
/** The first pages are compared, so that their links can be told from others, but are no evidence of a trap. */
const GRACE_PAGES = 16;
/** Copies that also link to a deeper copy of their own path leave little doubt, and multiply fast. */
const NESTED_REPEATS = 8;
/** Each different page that the pattern has yielded asks for this many more. */
const REPEATS_PER_PAGE = 2;
/** A pattern is healthy once its new pages outnumber its repeats by this many. */
const HEALTHY_LEAD = 8;
/** These are kept whole, to be compared despite a counter. */
const REMEMBERED_PAGES = 64;
/** A trap may go round many different pages. Were they forgotten, each would be new again, and its links followed. */
const REMEMBERED_HASHES = 8192;
const REMEMBERED_LINKS = 4096;

export type TrapStatus = 'healthy' | 'trap' | 'open';

export interface Comparison {
  status: TrapStatus;
  isDuplicate: boolean;
}

/** What the sampled pages of one suspicious pattern have shown. */
export class Trial {
  readonly #titles = new Set<number>();
  readonly #exactPages = new Set<number>();
  readonly #pages: Fingerprint[] = [];
  readonly #links = new Set<number>();
  #judged = 0;
  #lead = 0;
  #repeats = 0;
  /** The most repeats in a row that a new page has followed. */
  #longestGap = 0;

  /** An estimate of its memory. */
  get bytes(): number {
    const hashes = this.#links.size + this.#titles.size + this.#exactPages.size;
    return this.#pages.reduce((sum, page) => sum + 400 + page.shingles.byteLength, 1000 + 32 * hashes);
  }

  judge(sample: PageSample): Comparison {
    this.#judged++;
    // Most healthy patterns prove so by their titles, and are never fingerprinted.
    if (isNew(this.#titles, sample.titleHash)) return this.#newPage();
    const page = sample.fingerprint();
    if (page === null) return this.#newPage();
    const leadsOn = this.#takeLinks(sample.linkHashes());
    const exactHash = page.frame * 2 ** 21 + (page.text >>> 11);
    if (isNew(this.#exactPages, exactHash) && !this.#pages.some((earlier) => isNearIdentical(earlier, page))) {
      if (this.#pages.push(page) > REMEMBERED_PAGES) this.#pages.shift();
      return this.#newPage();
    }
    return { status: this.#repeat(sample, leadsOn), isDuplicate: true };
  }

  #repeat({ isNested, isCalendar }: PageSample, leadsOn: boolean): TrapStatus {
    // Copies that lead nowhere new come to an end by themselves.
    if (!leadsOn) return this.#repeats === 0 ? this.#gainLead() : 'open';
    if (!isNested && this.#judged <= GRACE_PAGES) return 'open';
    this.#lead = Math.max(0, this.#lead - 1);
    const least = isCalendar ? CALENDAR_REPEATS : REPEATS;
    const usual = (isNested ? NESTED_REPEATS : least) + REPEATS_PER_PAGE * this.#pages.length;
    return ++this.#repeats >= Math.max(usual, 2 * this.#longestGap) ? 'trap' : 'open';
  }

  #newPage(): Comparison {
    this.#longestGap = Math.max(this.#longestGap, this.#repeats);
    this.#repeats = 0;
    return { status: this.#gainLead(), isDuplicate: false };
  }

  #gainLead(): TrapStatus {
    if (++this.#lead < HEALTHY_LEAD) return 'open';
    this.#lead = 0;
    return 'healthy';
  }

  /** Whether any of the links is new. */
  #takeLinks(hashes: number[]): boolean {
    const isAnyNew = hashes.some((hash) => !this.#links.has(hash));
    if (this.#links.size > REMEMBERED_LINKS) this.#links.clear();
    for (const hash of hashes) this.#links.add(hash);
    return isAnyNew;
  }
}

/** Remembers it, too. */
function isNew(hashes: Set<number>, hash: number): boolean {
  if (hashes.has(hash)) return false;
  if (hashes.size === REMEMBERED_HASHES) hashes.delete(hashes.values().next().value!);
  hashes.add(hash);
  return true;
}
