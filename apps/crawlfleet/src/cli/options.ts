import { checkSettings, DEFAULT_DATA_DIR } from '@crawlfleet/client';
import {
  isNone,
  LISTING_FORMATS,
  parseSettings,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
} from '@crawlfleet/model';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { pluginSettingOf } from '../plugins.ts';
import { readSettingFile } from '../setting-file.ts';
import { LOG_LEVELS } from './logs.ts';

export type SettingFlags = Partial<Record<SettingName, unknown>>;

/** An option that is also the variable CRAWLFLEET_ and its name. */
export function withVariable(flags: string, help: string): Option {
  const option = new Option(flags, help);
  return option.env(`CRAWLFLEET_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function wholeNumber(min: number, max: number): (typed: string) => number {
  return (typed) => {
    if (/^\d+$/.test(typed) && Number(typed) >= min && Number(typed) <= max) return Number(typed);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function addConnectionOptions(program: Command): void {
  program
    .addOption(
      withVariable('--data-dir <folder>', 'The folder for the embedded database and raw bytes').default(
        DEFAULT_DATA_DIR,
      ),
    )
    .addOption(withVariable('--database-url <url>', 'A Postgres server, in place of the embedded database'))
    .addOption(withVariable('--redis-url <url>', 'A Redis server, for the queues of a fleet'))
    .addOption(withVariable('--archive-url <url>', 'A file: or s3: place for raw bytes'))
    .addOption(withVariable('--log-level <level>', 'The lowest level to log').choices(LOG_LEVELS).default('info'));
}

export function addListingOptions(command: Command): Command {
  return command
    .option('--format <format>', `One of ${LISTING_FORMATS.join(', ')} (default: table)`)
    .option('--json', 'Print JSON Lines, as the format jsonl does')
    .option('--columns <list>', 'The fields to write, in this order');
}

export function namesFile(name: SettingName, value: unknown): value is string {
  return SETTINGS[name].fromFile === true && typeof value === 'string' && !isNone(value);
}

/** An empty value empties a list, as in `--exclude ''`. */
export async function settingsOf(flags: SettingFlags): Promise<Partial<Settings>> {
  const input: SettingFlags = {};
  for (const name of SETTING_NAMES) {
    const value = flags[name];
    input[name] = Array.isArray(value) ? value.filter((item) => item !== '') : value;
    if (namesFile(name, value)) input[name] = await readSettingFile(name, value);
  }
  const settings = parseSettings({ ...input, plugin: await pluginSettingOf(flags.plugin) });
  await checkSettings('local', settings);
  return settings;
}
