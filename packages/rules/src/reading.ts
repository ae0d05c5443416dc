import { hash } from 'node:crypto';
import { pickSettings, READER_FINGERPRINT, type Settings } from '@crawlfleet/model';

const known = new WeakMap<Settings, string>();

/** Stands for the code, settings and plug-in that pages are read with. Two readings are alike only if this is. */
export function readWithOf(settings: Settings): string {
  const readWith =
    known.get(settings) ??
    hash('sha1', JSON.stringify([READER_FINGERPRINT, pickSettings(settings, 'reading')])).slice(0, 12);
  known.set(settings, readWith);
  return readWith;
}
