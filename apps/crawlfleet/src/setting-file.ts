import fs from 'node:fs/promises';
import { messageOf, UsageError, type SettingName } from '@crawlfleet/model';

/** The file of a setting, in UTF-8 or in the encoding that its byte order mark names. */
export async function readSettingFile(name: SettingName, path: string): Promise<string> {
  const { getEncoding } = await import('encoding-sniffer/sniffer');
  const bytes = await fs.readFile(path).catch((error: unknown) => {
    throw new UsageError('bad_setting', `The file cannot be read (${messageOf(error)}).`, name);
  });
  return new TextDecoder(getEncoding(bytes, { transportLayerEncodingLabel: 'utf-8' })).decode(bytes);
}
