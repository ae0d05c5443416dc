// What a sequence does. It follows from its seed alone.
import type { Settings } from '@crawlfleet/model';
import { dice } from '../support/generated-web.mjs';

export const PAGES = 7;
export const EXTRACTS = [[], ['heading=h1'], ['name=title']];

export type Edit = { page: number } & (
  { to: 'edited'; links: number[] } | { to: 'moved'; target: number } | { to: 'removed' | 'broken' | 'mended' }
);

export type Command = {
  /** It is killed after so many calls to the database, and given again. */
  killedAfter?: number;
} & (
  | { name: 'crawl' | 'set' | 'reparse'; settings: Partial<Settings> }
  /** `forbidden` is what robots.txt says from now on. */
  | { name: 'recrawl'; settings: Partial<Settings>; forbidden?: number[] }
  | { name: 'add'; page: number }
  | { name: 'outage'; answer: 502 | 'none'; requests: number }
  | { name: 'retry' | 'ban' | 'unban' | 'pause' | 'cancel' | 'delete' | 'drop bytes' | 'kill' }
);

/** The site changes, commands are given, and the crawl runs until it rests. Then it is checked. */
export interface Step {
  edits: Edit[];
  commands: Command[];
  /** These are given while a request waits for its answer, or with `answered` just after it has one. */
  meeting?: { atRequest: number; answered: boolean; commands: Command[] };
}

export function drawSteps(seed: number): Step[] {
  const roll = dice(seed);
  const pick = <Item>(items: readonly Item[]) => items[roll(items.length)];
  const several = <Item>(count: number, draw: () => Item) => Array.from({ length: count }, draw);
  // Page 0 is the seed. It changes, but is never lost.
  const inner = () => 1 + roll(PAGES - 1);
  const edited = (page: number): Edit => ({ page, to: 'edited', links: several(page ? roll(3) : 3, inner) });

  function edit(): Edit {
    const page = inner();
    const to = pick(['edited', 'edited', 'edited', 'removed', 'removed', 'broken', 'mended', 'moved'] as const);
    if (to === 'edited') return edited(roll(PAGES));
    // Always to a lower number, so that redirects make no loop.
    return to === 'moved' ? { page, to, target: roll(page) } : { page, to };
  }

  const reading = () => ({ extract: pick(EXTRACTS) });
  const settings = (): Partial<Settings> =>
    pick([
      reading(),
      { maxPages: pick([null, 2 + roll(4)]) },
      { maxDepth: pick([null, 1, 2]) },
      { exclude: pick([[], [`/${inner()}$`]]) },
      { connectionsPerHost: 1 + roll(3) },
    ]);
  const perhapsSettings = () => (roll(2) ? settings() : {});
  const crawl = (): Command => ({ name: 'crawl', settings: perhapsSettings() });
  const recrawl = (): Command => ({ name: 'recrawl', settings: perhapsSettings() });
  const outage = (): Command => ({ name: 'outage', answer: pick([502, 'none'] as const), requests: 1 + roll(6) });
  const perhapsKilled = (command: Command) => (roll(6) === 0 ? { ...command, killedAfter: roll(25) } : command);

  const atAnyTime = (): Command[][] => [
    [crawl()],
    [{ name: 'set', settings: settings() }],
    [{ name: 'reparse', settings: reading() }],
    [{ name: 'add', page: inner() }],
    [{ name: 'retry' }],
    [{ name: 'ban' }],
    [{ name: 'unban' }],
  ];
  const atRest = (): Command[] =>
    pick<Command[]>([
      ...atAnyTime(),
      ...several(5, () => [recrawl()]),
      [{ name: 'recrawl', settings: {}, forbidden: several(roll(3), inner) }],
      [{ name: 'ban' }, recrawl()],
      [{ name: 'unban' }],
      [{ name: 'drop bytes' }, recrawl()],
      [outage(), recrawl()],
    ]);
  const midRun = (answered: boolean): Command[] =>
    pick<Command[]>([
      ...atAnyTime(),
      [{ name: 'reparse', settings: reading() }],
      [{ name: 'ban' }, { name: 'unban' }],
      [{ name: 'pause' }],
      [{ name: 'pause' }, crawl()],
      [{ name: 'cancel' }],
      [{ name: 'delete' }, crawl()],
      [outage()],
      // Without a request in flight the crawl may end first, and the oracle would not know what the recrawl starts from.
      ...(answered ? [] : [[recrawl()], [{ name: 'cancel' } as const, recrawl()]]),
    ]);

  function step(edits: Edit[], commands: Command[]): Step {
    const given = { edits, commands: commands.map(perhapsKilled) };
    if (roll(3) === 0) return given;
    const answered = roll(3) === 0;
    const meeting = midRun(answered).map(perhapsKilled);
    if (roll(6) === 0) meeting.push({ name: 'kill' });
    return { ...given, meeting: { atRequest: 1 + roll(4), answered, commands: meeting } };
  }

  const firstSite = [...Array.from({ length: PAGES }, (_, page) => edited(page)), edit()];
  return [
    step(firstSite, [crawl()]),
    ...several(4, () => step(several(roll(4), edit), atRest())),
    { edits: [], commands: [perhapsKilled({ name: 'delete' })] },
  ];
}
