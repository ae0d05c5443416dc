import fs from 'node:fs/promises';
import path from 'node:path';
import { parseSeeds } from '@crawlfleet/client';
import { importModule } from '@crawlfleet/content';
import {
  codeOf,
  isNone,
  messageOf,
  parseCrawlName,
  SETTING_NAMES,
  unknownKeyMessage,
  UsageError,
  type Config,
} from '@crawlfleet/model';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { namesFile, settingsOf, type SettingFlags } from './options.ts';

const KEYS: (keyof Config)[] = ['name', 'seeds', ...SETTING_NAMES];

export interface ConfigFile {
  name: string | undefined;
  seeds: string[];
  /** Checked, and in the form that flags have, with absolute paths. */
  settings: SettingFlags;
}

/** Every error names the file, and the key where one is at fault. */
export async function readConfigFile(file: string): Promise<ConfigFile> {
  const config = /\.[cm]?[jt]s$/i.test(file) ? await readModule(file) : await readJson(file);
  if (Object.prototype.toString.call(config) !== '[object Object]') {
    throw new UsageError('bad_config', `${file} must give one object, with name, seeds and settings as its keys.`);
  }
  try {
    return await checked(config as Record<string, unknown>, path.dirname(file));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.code, `${file}: ${error.field}: ${error.message}`);
  }
}

async function readModule(file: string): Promise<unknown> {
  const exports = await importModule(file);
  if ('default' in exports) return exports['default'];
  throw new UsageError('bad_config', `${file} has no default export. Write \`export default { ... }\`.`);
}

async function readJson(file: string): Promise<unknown> {
  const bytes = await fs.readFile(file).catch((error: unknown) => {
    const fault = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(error)})`;
    throw new UsageError('bad_config', `${file} ${fault}.`);
  });
  try {
    const encoding = getEncoding(bytes, { transportLayerEncodingLabel: 'utf-8' });
    return JSON.parse(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (error) {
    // V8 quotes the text around a fault, which may be a secret.
    const fault = messageOf(error).replace(/, (?:\.{3})?".*/s, '');
    throw new UsageError('bad_config', `${file} is not valid JSON: ${fault.replace(/\s+/g, ' ')}.`);
  }
}

async function checked(config: Record<string, unknown>, folder: string): Promise<ConfigFile> {
  const unknown = Object.keys(config).find((key) => !KEYS.some((known) => known === key));
  if (unknown !== undefined) throw new UsageError('bad_setting', unknownKeyMessage(unknown, KEYS), unknown);
  const seeds = [config['seeds'] ?? []].flat();
  if (!seeds.every((seed) => typeof seed === 'string')) {
    throw new UsageError('bad_config', 'Give a URL or a list of URLs.', 'seeds');
  }
  parseSeeds('local', seeds);
  const settings: SettingFlags = {};
  for (const name of SETTING_NAMES) {
    const value = config[name];
    if (value !== undefined) settings[name] = namesFile(name, value) ? path.resolve(folder, value) : value;
  }
  const { plugin } = settings;
  const isPath = typeof plugin === 'string' && !isNone(plugin) && !plugin.startsWith('file:');
  if (isPath) settings.plugin = path.resolve(folder, plugin);
  // The command loads the plug-in, unless a flag names another.
  await settingsOf({ ...settings, plugin: undefined });
  return { name: config['name'] === undefined ? undefined : parseCrawlName(config['name']), seeds, settings };
}
