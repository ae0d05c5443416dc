import fs from 'node:fs/promises';
import {
  DEFAULT_CONCURRENCY,
  DEFAULT_SETTINGS,
  flagOf,
  messageOf,
  parseSettings,
  settingsInput,
  showSettings,
  UsageError,
  type Settings,
} from '@crawlfleet/model';
import { checkExtract } from '@crawlfleet/content';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { LOG_LEVELS } from './logs.ts';
import { DEFAULT_DATA_DIR } from './connection.ts';

type Name = keyof Settings;
export type SettingFlags = Partial<Record<Name, string | string[] | boolean>>;

export const SETTING_NAMES = Object.keys(settingsInput.shape) as Name[];

const VALUE_NAMES: Partial<Record<Name, string>> = {
  scope: 'scope',
  include: 'regex',
  exclude: 'regex',
  stripParam: 'name',
  maxTime: 'duration',
  maxStorage: 'size',
  keepBytes: 'duration',
  order: 'order',
  delay: 'duration',
  timeout: 'duration',
  accept: 'type',
  maxSize: 'size',
  encoding: 'label',
  extract: 'field',
  userAgent: 'text',
  contact: 'url',
  allowAddress: 'cidr',
  ca: 'file',
  insecure: 'host',
  proxy: 'url',
  header: 'header',
  cookie: 'cookie',
  every: 'duration',
};

/** An option that is also the variable CRAWLFLEET_ and its name. */
export function withVariable(flags: string, help: string): Option {
  const option = new Option(flags, help);
  return option.env(`CRAWLFLEET_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function wholeNumber(least: number, most: number): (typed: string) => number {
  return (typed) => {
    if (/^\d+$/.test(typed) && Number(typed) >= least && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function addConnectionOptions(program: Command): void {
  program
    .addOption(withVariable('--data-dir <folder>', 'The embedded database and raw bytes').default(DEFAULT_DATA_DIR))
    .addOption(withVariable('--database-url <url>', 'A Postgres server, in place of the embedded database'))
    .addOption(withVariable('--redis-url <url>', 'A Redis server, for the queues of a fleet'))
    .addOption(withVariable('--archive-url <url>', 'A file: or s3: place for raw bytes'))
    .addOption(withVariable('--log-level <level>', 'The least to log').choices(LOG_LEVELS).default('info'));
}

/** Flags have no defaults of their own, so that a resume changes only the settings that are given again. */
export function addSettingOptions(command: Command, names: Name[] = SETTING_NAMES): Command {
  const shown = showSettings({ ...DEFAULT_SETTINGS, concurrency: DEFAULT_CONCURRENCY });
  command.optionsGroup('Crawl settings:');
  for (const name of names) {
    const [usual, text] = [DEFAULT_SETTINGS[name], shown[name]];
    const help = settingsInput.shape[name].description ?? '';
    const flags = `${flagOf(name)} <${VALUE_NAMES[name] ?? 'number'}>`;
    if (typeof usual === 'boolean') {
      command.option(flagOf(name), help).addOption(new Option(flagOf(name).replace('--', '--no-')).hideHelp());
    } else if (Array.isArray(usual)) {
      command.option(flags, `${help} (repeatable)`, (value: string, earlier?: string[]) => [...(earlier ?? []), value]);
    } else {
      command.option(flags, typeof text === 'string' || typeof text === 'number' ? `${help} (default: ${text})` : help);
    }
  }
  return command;
}

/** An empty value empties a list, as in `--exclude ''`. */
export async function settingsOf(flags: SettingFlags): Promise<Partial<Settings>> {
  const input: SettingFlags = {};
  for (const name of SETTING_NAMES) {
    const value = flags[name];
    if (value !== undefined) input[name] = Array.isArray(value) ? value.filter((item) => item !== '') : value;
  }
  if (typeof input.ca === 'string' && input.ca !== 'none') {
    input.ca = await fs.readFile(input.ca, 'utf8').catch((error: unknown) => {
      throw new UsageError('bad_setting', `The file cannot be read (${messageOf(error)}).`, 'ca');
    });
  }
  const settings = parseSettings(input);
  await checkExtract(settings.extract ?? []);
  return settings;
}
