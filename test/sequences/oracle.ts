// What a crawl at rest may hold, given the commands and the site. The site changes only between checks, so a row is either
// as it was, or what the site gives now. Where commands race with the crawl, each order is allowed, and nothing else.
import { isDeepStrictEqual } from 'node:util';
import type { Change, Settings } from '@crawlfleet/model';
import type { ChangingSite } from './site.ts';
import { PAGES, type Command } from './steps.ts';

/** What a row says that the site gave. A good row has a `problem` if its last visit failed. */
interface Outcome {
  state: string;
  title?: string;
  movedTo?: number;
  problem?: string;
}

export interface SeenRow {
  outcome: Outcome;
  depth: number;
  change: Change | null;
  fields: unknown;
  body: string | null;
}

/** Rows are by the number of their page. */
export interface SeenCrawl {
  state: string;
  rows: Map<number, SeenRow>;
}

type Followed = Pick<Settings, 'extract' | 'exclude' | 'maxPages' | 'maxDepth'>;

const QUEUED: Outcome = { state: 'queued' };
const FORBIDDEN: Outcome = { state: 'blocked', problem: 'robots_disallowed' };
const BANNED: Outcome = { state: 'blocked', problem: 'banned' };
const OUTAGE_ERRORS = ['http_502', 'connection_reset'];
const ALL_PAGES = Array.from({ length: PAGES }, (_, page) => page);

const show = (value: unknown) => JSON.stringify(value);
const isDone = (outcome?: Outcome) => outcome?.state === 'done';
const isSame = (one: Outcome, other: Outcome) => show(one) === show(other);

/** Only a 404 or a redirect takes a good row's place. */
function after(before: Outcome, answer: Outcome): Outcome {
  const keepsRow = isDone(before) && answer.problem && answer.problem !== 'http_404';
  return keepsRow ? { ...before, problem: answer.problem } : answer;
}

const isLeftOut = ({ exclude, maxDepth }: Followed, page: number, depth: number) =>
  depth > (maxDepth ?? PAGES * PAGES) || exclude.includes(`/${page}$`);

const fieldsOf = ([extract]: string[], title: string) => (extract ? { [extract.split('=')[0]]: [title] } : null);

export class Oracle {
  /** Undefined while it is left to finish. */
  stopped: 'paused' | 'cancelled' | undefined;
  round = 0;
  readonly #site: ChangingSite;
  readonly #seeds = new Set([0]);
  #settings: Followed = {
    extract: [],
    exclude: [],
    maxPages: null,
    maxDepth: null,
  };
  #last = new Map<number, SeenRow>();
  #isBanned = false;
  /** What has held at some time since the last check. */
  #since = { banned: false, settings: [] as Followed[] };
  /** Pages that must be visited again before the crawl finishes. A recrawl also owes them these or later settings. */
  readonly #owed = new Map<number, { extracts?: string[][] }>();
  /** The `--extract` settings that each page may have been read with. */
  #extracts: string[][][] = ALL_PAGES.map(() => []);
  /** Pages that the settings have left out at some time since the recrawl began. They keep their rows, unvisited. */
  readonly #withheld = new Set<number>();
  readonly #dropped = new Set<number>();
  /** What each page has been at each check since the rows that `change` compares with, those first. */
  #history: Outcome[][] = [];
  /** The first pass was cancelled in mid-run, so it is not known which pages it had. */
  #mayHaveHadMore = false;

  constructor(site: ChangingSite) {
    this.#site = site;
  }

  /** A command has succeeded. */
  given(command: Command, isAtRest: boolean): void {
    if (command.name === 'recrawl' && (isAtRest || this.stopped)) this.#beginRound(isAtRest);
    if ('settings' in command) this.#set(command.settings);
    if (command.name === 'crawl' || command.name === 'recrawl') this.stopped = undefined;
    else if (command.name === 'pause') this.stopped = 'paused';
    else if (command.name === 'cancel') this.stopped = 'cancelled';
    else if (command.name === 'add') this.#seeds.add(command.page);
    else if (command.name === 'ban') this.#isBanned = this.#since.banned = true;
    else if (command.name === 'unban') {
      this.#isBanned = false;
      this.#oweFailures((problem) => problem === 'banned');
    } else if (command.name === 'retry')
      this.#oweFailures((problem) => problem !== 'banned' && problem !== 'robots_disallowed');
    else if (command.name === 'drop bytes') for (const page of this.#last.keys()) this.#dropped.add(page);
    else if (command.name === 'reparse')
      for (const page of ALL_PAGES) if (!this.#dropped.has(page)) this.#extracts[page] = [this.#settings.extract];
  }

  #set(settings: Partial<Settings>): void {
    const { extract } = (this.#settings = { ...this.#settings, ...settings });
    this.#since.settings.push(this.#settings);
    for (const extracts of this.#extracts) extracts.push(extract);
    for (const { extracts } of this.#owed.values()) extracts?.push(extract);
  }

  #beginRound(isAtRest: boolean): void {
    // What a cancelled recrawl found is still news.
    if (this.stopped !== 'cancelled' || this.round === 0) {
      this.#history = ALL_PAGES.map((page) => [this.#last.get(page)?.outcome ?? QUEUED]);
      this.#mayHaveHadMore = !isAtRest;
    }
    this.round += 1;
    if (isAtRest) this.#withheld.clear();
    for (const page of this.#last.keys()) this.#owed.set(page, { extracts: [] });
  }

  #oweFailures(isMeant: (problem: string) => boolean): void {
    for (const [page, { outcome }] of this.#last)
      if (outcome.problem && isMeant(outcome.problem) && !this.#owed.has(page)) this.#owed.set(page, {});
  }

  /** Says what is wrong, and takes these rows as the start of the next step. */
  check({ state, rows }: SeenCrawl): string[] {
    const done = (of: Map<number, SeenRow>) => [...of.values()].filter(({ outcome }) => isDone(outcome)).length;
    const isSpent = done(rows) >= (this.#settings.maxPages ?? Infinity);
    const wrong: string[] = [];
    if (state !== (this.stopped ?? 'finished')) wrong.push(`The crawl is ${state}.`);
    const budgets = this.#since.settings.map(({ maxPages }) => maxPages ?? Infinity);
    if (done(rows) > Math.max(done(this.#last), ...budgets)) wrong.push('Too many pages are done.');
    const least = this.#leastDepths();
    for (const page of ALL_PAGES) {
      const row = rows.get(page);
      const depth = (this.#last.get(page) ?? row)?.depth ?? 0;
      if (this.#since.settings.some((settings) => isLeftOut(settings, page, depth))) this.#withheld.add(page);
      // A revisit spends no budget, so a good row waits for no limit.
      const mayWait =
        Boolean(this.stopped) ||
        (isSpent && !isDone(row?.outcome)) ||
        (this.#withheld.has(page) && row?.outcome.state !== 'queued');
      const faults = row
        ? [
            this.#checkOutcome(page, row, mayWait),
            this.#checkContent(page, row, mayWait),
            this.#checkChange(page, row, mayWait),
            row.depth < least[page] || row.depth > this.#depthBy(rows, page) ? `has depth ${row.depth}` : undefined,
          ]
        : [this.#checkAbsence(page, rows)];
      for (const fault of faults) if (fault) wrong.push(`/${page} ${fault}.`);
      this.#remember(page, row, mayWait);
    }
    this.#last = rows;
    this.#since = { banned: this.#isBanned, settings: [this.#settings] };
    this.#site.asked.clear();
    this.#site.missed.clear();
    return wrong;
  }

  #remember(page: number, row: SeenRow | undefined, mayWait: boolean): void {
    const mayBeVisited =
      this.#site.asked.has(page) || row?.outcome.state === 'blocked' || row?.change === 'unreachable';
    if (!mayWait || mayBeVisited || !row || this.#withheld.has(page)) this.#owed.delete(page);
    if (row?.body) this.#dropped.delete(page);
    this.#history[page]?.push(row?.outcome ?? QUEUED);
    const read = this.#extracts[page].filter((each) => this.#hasFields(row, each));
    this.#extracts[page] = [...read, this.#settings.extract];
  }

  #answerOf(page: number): Outcome {
    const { version, movedTo, isBroken } = this.#site.pages[page];
    if (isBroken) return { state: 'failed', problem: 'http_500' };
    if (movedTo !== undefined) return { state: 'redirected', movedTo };
    return version ? { state: 'done', title: version.title } : { state: 'failed', problem: 'http_404' };
  }

  #checkOutcome(page: number, { outcome }: SeenRow, mayWait: boolean): string | undefined {
    const [before, answer] = [this.#last.get(page)?.outcome ?? QUEUED, this.#answerOf(page)];
    const [isAsked, forbids] = [this.#site.asked.has(page), this.#site.robotsCopies.map((each) => each.includes(page))];
    if (isAsked && !forbids.includes(false)) return 'was asked for against robots.txt';
    const isOwed = this.#owed.has(page) && !mayWait;
    const visited = isAsked ? [after(before, answer)] : [];
    if (forbids.includes(true)) visited.push(...[before, ...visited].map((each) => after(each, FORBIDDEN)));
    // A page that is broken anyway has the error of its last attempt, which may have met an outage.
    if (isAsked && answer.problem === 'http_500' && this.#site.missed.has(page))
      visited.push(...OUTAGE_ERRORS.map((problem) => after(before, { ...answer, problem })));
    const unvisited = isDone(before) && mayWait ? [before, { ...before, problem: undefined }] : [before];
    let allowed = [...visited, ...(isOwed ? [] : unvisited)];
    if (this.#since.banned) allowed.push(...[before, ...visited].map((each) => after(each, BANNED)));
    if (allowed.some(({ state }) => state === 'failed' || state === 'blocked')) allowed.push(QUEUED);
    if (!mayWait)
      allowed = allowed.filter((each) => each.state !== 'queued' && (this.#isBanned || each.problem !== 'banned'));
    if (allowed.some((each) => isSame(each, outcome))) return undefined;
    return `is ${show(outcome)}, but may be ${show(allowed)}${isAsked ? '' : ', and was not asked for'}`;
  }

  #hasFields(row: SeenRow | undefined, extract: string[]): boolean {
    return isDeepStrictEqual(row?.fields, fieldsOf(extract, row?.outcome.title ?? ''));
  }

  #checkContent(page: number, row: SeenRow, mayWait: boolean): string | undefined {
    const { title, problem } = row.outcome;
    if (title === undefined) return undefined;
    const owed = mayWait || problem ? undefined : this.#owed.get(page);
    const mayLackBytes = this.#dropped.has(page) && !owed && title === this.#last.get(page)?.outcome.title;
    if (row.body === null ? !mayLackBytes : row.body !== this.#site.versions.get(title)?.body)
      return `has the bytes ${show(row.body)}`;
    const fits = (extracts: string[][] | undefined) => extracts?.some((each) => this.#hasFields(row, each)) ?? true;
    return fits(this.#extracts[page]) && fits(owed?.extracts) ? undefined : `has the fields ${show(row.fields)}`;
  }

  #checkChange(page: number, { outcome, change }: SeenRow, mayWait: boolean): string | undefined {
    const allowed = this.round === 0 ? [null] : changesOf(this.#history[page], outcome, mayWait);
    if (this.#mayHaveHadMore) allowed.push(...changesOf([outcome], outcome, mayWait));
    return allowed.includes(change) ? undefined : `has the change ${change}, but may have ${show(allowed)}`;
  }

  #checkAbsence(page: number, rows: SeenCrawl['rows']): string | undefined {
    const before = this.#last.get(page);
    if (isDone(before?.outcome) && !this.#site.asked.has(page)) return 'has lost its row';
    if (isDone(this.#history[page]?.[0])) return 'has lost its row, and its change with it';
    return isLeftOut(this.#settings, page, this.#depthBy(rows, page)) ? undefined : 'has no row';
  }

  /** By the links of the stored pages. An earlier version may have given it a shorter path. */
  #depthBy(rows: SeenCrawl['rows'], page: number): number {
    const depths = [...rows.values()].map(({ outcome: { title, movedTo }, depth }) => {
      if (movedTo === page) return depth;
      return title && this.#site.versions.get(title)?.links.includes(page) ? depth + 1 : Infinity;
    });
    return this.#seeds.has(page) ? 0 : Math.min(...depths);
  }

  /** By every link that the site has ever served. */
  #leastDepths(): number[] {
    const depths = ALL_PAGES.map((page) => (this.#seeds.has(page) ? 0 : Infinity));
    for (const from of ALL_PAGES.flatMap(() => ALL_PAGES))
      for (const [to, step] of this.#site.served[from]) depths[to] = Math.min(depths[to], depths[from] + step);
    return depths;
  }
}

/** A page that has been several things since the first may be named after any of those changes. */
function changesOf([first, ...between]: Outcome[], now: Outcome, mayWait: boolean): (Change | null)[] {
  if (isDone(first)) {
    if (first.title === now.title) return now.problem ? ['unreachable'] : mayWait ? ['unchanged', null] : ['unchanged'];
    if (isDone(now)) return ['changed'];
    const lost = [...between, now].filter((each) => !isDone(each));
    return lost.map(({ problem }) => (problem === 'http_404' ? 'gone' : 'changed'));
  }
  const since = between.slice(Math.max(between.findIndex(isDone), 0));
  if (!isDone(since[0])) return isDone(now) ? ['new'] : [null];
  if (isDone(now)) return since.every(isDone) ? ['new'] : ['new', 'changed'];
  return ['new', 'gone', 'changed'];
}
