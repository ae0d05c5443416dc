import type { Crawl } from '@crawlfleet/database';
import { flagOf, quoted, type SettingsInput } from '@crawlfleet/model';
import type { Obstacle, Remedy } from './remedy.ts';

/** A command, as data. */
export type Step =
  | { command: 'set' | 'recrawl'; settings: SettingsInput }
  | { command: 'crawl'; settings: SettingsInput; seeds: string[] }
  | { command: 'retry'; host: string; code: string }
  | { command: 'unban'; host: string; everywhere: boolean };

/** One way past all that is in a URL's way. */
export interface Advice {
  sentence: string;
  /** The changes that it makes, in words. */
  does: string;
  /** What must hold for it to work or be right. */
  conditions: string[];
  steps: Step[];
  /** The steps as one line for a shell. */
  command: string;
}

export interface Shell {
  /** Some scheduler is running, so no command has to run the crawl itself. */
  isAttended: boolean;
  commandFor: (words: string[]) => string;
}

export const plainCommand = (words: string[]): string => ['crawlfleet', ...words].map(quoted).join(' ');

const distinct = (texts: (string | undefined)[]): string[] => [...new Set(texts.flatMap((text) => text ?? []))];

export function listed(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join('');
}

/** A second piece of advice is given where an obstacle has a second remedy. */
export function adviceFor(crawl: Crawl, url: string, obstacles: Obstacle[], shell: Shell): Advice[] {
  if (obstacles.length === 0 || obstacles.some(({ remedies }) => remedies.length === 0)) return [];
  const choices = obstacles.some(({ remedies }) => remedies.length > 1) ? [0, -1] : [0];
  return choices.map((choice) => {
    const remedies = obstacles.flatMap((obstacle) => obstacle.remedies.at(choice) ?? []);
    const conditions = distinct(remedies.map(({ condition }) => condition));
    const actions = listed(distinct(remedies.flatMap(({ does }) => does.split(', '))));
    const steps = stepsOf(url, remedies, shell);
    return {
      sentence: `To get it${conditions.length > 0 ? `, ${listed(conditions)}` : ''}: ${actions}.`,
      does: actions,
      conditions,
      steps,
      command: steps
        .map((step, index) => wordsOf(crawl, step, !shell.isAttended && index === steps.length - 1))
        .map(shell.commandFor)
        .join(' && '),
    };
  });
}

/** Workers may act between two steps, so the order never lets a URL run into an obstacle that a later step removes. */
function stepsOf(url: string, remedies: Remedy[], { isAttended }: Shell): Step[] {
  const settings = remedies.reduce<SettingsInput>((all, remedy) => ({ ...all, ...remedy.settings }), {});
  const seeds = remedies.some(({ addsSeed }) => addsSeed) ? [url] : [];
  // Or a redirect of that one page would bring a whole site into the scope.
  if (seeds.length > 0 && settings.allowUrl) settings.fixedScope = true;
  const recrawls = remedies.some((remedy) => remedy.recrawls);
  // `crawl` changes settings, resumes and adds seeds, in that order.
  const crawls = seeds.length > 0 || remedies.some(({ resumes }) => resumes);
  const steps: Step[] = [];
  if (recrawls) steps.push({ command: 'recrawl', settings: crawls ? {} : settings });
  for (const { reset } of remedies) if (reset) steps.push({ command: 'retry', ...reset });
  if (crawls) steps.push({ command: 'crawl', settings, seeds });
  else if (!recrawls && Object.keys(settings).length > 0) steps.push({ command: 'set', settings });
  for (const { unban } of remedies) if (unban) steps.push({ command: 'unban', ...unban });
  for (const { retry } of remedies) if (retry) steps.push({ command: 'retry', ...retry });

  const last = steps.at(-1);
  if (isAttended) return steps;
  if (last?.command === 'set') return steps.with(-1, { command: 'crawl', settings, seeds });
  return last && last.command !== 'unban' ? steps : [...steps, { command: 'crawl', settings: {}, seeds: [] }];
}

function wordsOf({ name, settings: { plugin } }: Crawl, step: Step, runsCrawl: boolean): string[] {
  const run = runsCrawl ? (plugin === null ? [] : ['--plugin', 'FILE']) : ['--detach'];
  switch (step.command) {
    case 'set':
      return ['set', name, ...flagsOf(step.settings)];
    case 'recrawl':
      return ['recrawl', name, ...flagsOf(step.settings), ...run];
    case 'crawl':
      return ['crawl', ...step.seeds, '--name', name, ...flagsOf(step.settings), ...run];
    case 'retry':
      return ['retry', name, '--host', step.host, '--code', step.code, ...run];
    case 'unban':
      return ['unban', step.host, ...(step.everywhere ? [] : ['--crawl', name])];
  }
}

function flagsOf(settings: SettingsInput): string[] {
  return Object.entries(settings).flatMap(([name, value]) => {
    if (value === true) return flagOf(name);
    const values = [value ?? 'none'].flat().map(String);
    // An empty value empties a list.
    return (values.length > 0 ? values : ['']).flatMap((each) => [flagOf(name), each]);
  });
}
