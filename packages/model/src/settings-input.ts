import { closest, distance } from 'fastest-levenshtein';
import { UsageError } from './errors.ts';
import type { Declaration } from './settings-declaration.ts';
import type { ShownValue } from './settings-types.ts';
import { SETTING_NAMES, SETTINGS, type SettingName, type Settings } from './settings.ts';

// Longer than any key that could be a misspelling, and it bounds the cost of comparing.
const MAX_KEY_LENGTH = 64;

/** Names the nearest known key, where one is near enough to have been meant. Case, `-` and `_` do not count. */
export function unknownKeyMessage(key: string, known: readonly string[]): string {
  const fold = (text: string): string => text.slice(0, MAX_KEY_LENGTH).toLowerCase().replace(/[-_]/g, '');
  const byFolded = new Map(known.map((name) => [fold(name), name]));
  const nearest = closest(fold(key), [...byFolded.keys()]);
  const isNear = distance(fold(key), nearest) <= Math.max(fold(key).length, nearest.length) / 2;
  return `There is no such setting.${isNear ? ` Did you mean ${byFolded.get(nearest)}?` : ''}`;
}

/** Throws a UsageError whose message reads well after "--flag: " or "field: ". */
export function parseSetting<Name extends SettingName>(name: Name, input: unknown): Settings[Name] {
  try {
    return SETTINGS[name].type.parse(input) as Settings[Name];
  } catch (error) {
    throw error instanceof UsageError ? new UsageError('bad_setting', error.message, name) : error;
  }
}

/** The result has only the settings that were given. */
export function parseSettings(input: unknown): Partial<Settings> {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw new UsageError('bad_setting', 'Settings must be an object.');
  }
  const unknown = Object.keys(input).find((key) => !Object.hasOwn(SETTINGS, key));
  if (unknown !== undefined) throw new UsageError('bad_setting', unknownKeyMessage(unknown, SETTING_NAMES), unknown);
  const given: Partial<Record<SettingName, unknown>> = input;
  const names = SETTING_NAMES.filter((name) => given[name] !== undefined);
  return Object.fromEntries(names.map((name) => [name, parseSetting(name, given[name])]));
}

function showSetting({ type, secret }: Declaration, value: unknown): ShownValue {
  const shown = type.show(value);
  if (!secret || shown === null) return shown;
  const mask = secret === true ? (): string => '***' : secret;
  return Array.isArray(shown) ? shown.map((item) => mask(item)) : mask(String(shown));
}

/** Settings in the form that they are given in, with secrets masked. Undeclared keys are left out. */
export function showSettings(settings: Settings): Record<SettingName, ShownValue> {
  const entries = SETTING_NAMES.map((name) => [name, showSetting(SETTINGS[name], settings[name])]);
  return Object.fromEntries(entries) as Record<SettingName, ShownValue>;
}
