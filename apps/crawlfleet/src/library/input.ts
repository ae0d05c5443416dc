// A program need not be written in TypeScript, so all that it gives is checked here.
import { checkSettings, parseSeeds, type CrawlRequest, type Seeds as CheckedSeeds } from '@crawlfleet/client';
import {
  isNone,
  messageOf,
  parseCrawlName,
  parseSettings,
  unknownKeyMessage,
  UsageError,
  type Settings,
} from '@crawlfleet/model';
import { pluginSettingOf } from '../plugins.ts';
import { readText } from '../read-text.ts';
import type { Named, Seeds } from './options.ts';

export const OPEN_KEYS = ['dataDir', 'databaseUrl', 'redisUrl', 'archiveUrl', 'log'];
export const RUN_KEYS = ['detach', 'signal', 'browser'];

export function badRequest(field: string, message: string): UsageError {
  return new UsageError('bad_request', `${field}: ${message}`, field);
}

/** Gives a refused setting or name the code and the form that the API gives it. */
function asBadRequest(error: unknown): never {
  const isAboutField = error instanceof UsageError && (error.code === 'bad_setting' || error.code === 'bad_name');
  throw isAboutField ? badRequest(error.field ?? 'options', error.message) : error;
}

type Kind = [isOfKind: (value: unknown) => boolean, advice: string];

const TEXT: Kind = [(value) => typeof value === 'string', 'Give a string.'];
const SWITCH: Kind = [(value) => typeof value === 'boolean', 'Give true or false.'];
const FUNCTION: Kind = [(value) => typeof value === 'function', 'Give a function.'];
const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

/** The options that no parser of settings or exports checks. `'false'` must not pass for true. */
const KINDS: Record<string, Kind> = {
  allowIgnoreRobots: SWITCH,
  allowPrivate: SWITCH,
  detach: SWITCH,
  watch: SWITCH,
  browser: TEXT,
  code: TEXT,
  crawl: TEXT,
  from: TEXT,
  host: TEXT,
  to: TEXT,
  toArchiveUrl: TEXT,
  token: TEXT,
  onGaps: FUNCTION,
  onProgress: FUNCTION,
  signal: [
    (value) => value === null || value instanceof AbortSignal,
    "Give an AbortSignal, such as a controller's `signal`.",
  ],
  log: [
    (value) => LOG_LEVELS.every((level) => typeof Reflect.get(Object(value), level) === 'function'),
    `Give a logger with the methods ${LOG_LEVELS.join(', ')}.`,
  ],
};

export function checkKinds(options: object, fields: readonly string[]): void {
  for (const field of fields) {
    const [value, kind]: [unknown, Kind | undefined] = [Reflect.get(options, field), KINDS[field]];
    if (value !== undefined && kind && !kind[0](value)) throw badRequest(field, kind[1]);
  }
}

export function checkKeys(options: object, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) throw badRequest('options', 'Give an object.');
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw badRequest(unknown, unknownKeyMessage(unknown, known));
  checkKinds(options, known);
}

export function checkText(field: string, value: unknown): string {
  if (typeof value === 'string') return value;
  throw badRequest(field, 'Give a string.');
}

export function checkCount(field: string, value: unknown, min: number, max: number): void {
  if (value === undefined || (Number.isInteger(value) && Number(value) >= min && Number(value) <= max)) return;
  throw badRequest(field, `Give a whole number from ${min} to ${max}.`);
}

async function withLoadedPlugin(options: object): Promise<object> {
  const { plugin } = Object(options) as { plugin?: unknown };
  return plugin === undefined ? options : { ...options, plugin: await pluginSettingOf(plugin) };
}

/** `cookieFile` is a path, or the file's text, which has tabs. */
async function withCookieFile(options: object): Promise<object> {
  const { cookieFile } = Object(options) as { cookieFile?: unknown };
  if (typeof cookieFile !== 'string' || isNone(cookieFile) || /[\t\n]/.test(cookieFile)) return options;
  const text = await readText(cookieFile).catch((error: unknown) => {
    throw badRequest('cookieFile', `The file cannot be read (${messageOf(error)}).`);
  });
  return { ...options, cookieFile: text };
}

/** The settings among the options. `otherKeys` are the options that the caller reads itself. */
export async function settingsIn(options: object, otherKeys: readonly string[]): Promise<Partial<Settings>> {
  try {
    const settings = parseSettings(await withCookieFile(await withLoadedPlugin(options)), otherKeys);
    checkKinds(options, otherKeys);
    await checkSettings('local', settings);
    return settings;
  } catch (error) {
    return asBadRequest(error);
  }
}

export function seedsIn(seeds: Seeds): CheckedSeeds {
  const isList = typeof seeds === 'object' && seeds !== null && Symbol.iterator in seeds;
  return parseSeeds(
    'local',
    Array.from(isList ? seeds : [seeds], (seed) => (seed instanceof URL ? seed.href : checkText('seeds', seed))),
  );
}

export async function requestIn(seeds: Seeds, options: Named, otherKeys: readonly string[]): Promise<CrawlRequest> {
  const settings = await settingsIn(options, ['name', ...otherKeys]);
  try {
    const name = options.name === undefined ? undefined : parseCrawlName(checkText('name', options.name));
    return { name, seeds: seedsIn(seeds), settings };
  } catch (error) {
    return asBadRequest(error);
  }
}
