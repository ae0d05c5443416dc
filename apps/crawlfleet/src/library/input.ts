// A program need not be written in TypeScript, so all that it gives is checked here.
import { checkSettings, parseSeeds, type Seeds as CheckedSeeds } from '@crawlfleet/client';
import { parseInput } from '@crawlfleet/client/inputs';
import { isNone, UsageError, type Log, type Settings } from '@crawlfleet/model';
import * as z from 'zod';
import { pluginSettingOf } from '../plugins.ts';
import { readSettingFile } from '../setting-file.ts';
import type { Seeds } from './options.ts';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];
const isLog = (value: unknown): boolean => LOG_LEVELS.every((level) => typeof Object(value)[level] === 'function');

export const text = z.string().optional();
export const flag = z.boolean().optional();
export const callback = z.custom((value) => typeof value === 'function', 'Give a function.').optional();
export const signal = z
  .instanceof(AbortSignal, { error: "Give an AbortSignal, such as a controller's `signal`." })
  .nullish();
export const running = { signal, detach: flag, browser: text };
export const opening = {
  dataDir: text,
  databaseUrl: text,
  redisUrl: text,
  archiveUrl: text,
  log: z.custom<Log>(isLog, `Give a logger with the methods ${LOG_LEVELS.join(', ')}.`).optional(),
};

/** Gives a refused option the code and the form that the API gives it. */
function asBadRequest(error: unknown): never {
  if (!(error instanceof UsageError) || !['bad_request', 'bad_setting'].includes(error.code)) throw error;
  throw new UsageError('bad_request', `${error.field}: ${error.message}`, error.field);
}

export function check<Input>(schema: z.ZodType<Input>, value: unknown, field = 'options'): Input {
  try {
    return parseInput(schema, value, field);
  } catch (error) {
    return asBadRequest(error);
  }
}

export function checkText(field: string, value: unknown): string {
  return check(z.string(), value, field);
}

/** Checks the options against an operation's input, and gives that input. `own` are the options that stay here. */
export async function inputIn<Input extends Partial<Settings>>(
  schema: z.ZodObject & z.ZodType<Input>,
  options: unknown,
  own: z.ZodRawShape = {},
): Promise<Input> {
  const given = check(z.looseObject({}), options);
  const { plugin, cookieFile } = given;
  if (plugin !== undefined) given['plugin'] = await pluginSettingOf(plugin);
  // A path, or the file's text, which has tabs.
  if (typeof cookieFile === 'string' && !isNone(cookieFile) && !/[\t\n]/.test(cookieFile))
    given['cookieFile'] = await readSettingFile('cookieFile', cookieFile).catch(asBadRequest);
  const entries = Object.entries(check(schema.extend(own), given));
  const input = Object.fromEntries(entries.filter(([key, value]) => value !== undefined && !(key in own))) as Input;
  await checkSettings('local', input).catch(asBadRequest);
  return input;
}

export function seedsIn(seeds: Seeds): CheckedSeeds {
  const isList = typeof seeds === 'object' && seeds !== null && Symbol.iterator in seeds;
  return parseSeeds(
    'local',
    Array.from(isList ? seeds : [seeds], (seed) => (seed instanceof URL ? seed.href : checkText('seeds', seed))),
  );
}
