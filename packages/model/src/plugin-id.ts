// A crawl knows its plug-in as NAME@DIGEST. The code itself stays with the processes that loaded it.
import { refuse, text, type ValueType } from './settings-types.ts';

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}$/u;

/** `none` is what removes a plug-in. */
export const isPluginName = (name: string): boolean => NAME.test(name) && name.toLowerCase() !== 'none';

export const pluginId = (name: string, digest: string): string => `${name}@${digest}`;

export const pluginNameOf = (id: string): string => id.replace(/@[0-9a-f]{12}$/, '');

/** Parses a name or a whole id. A local caller gives a file, which is loaded and replaced by its id first. */
export function pluginReference(): ValueType<string, string | URL> {
  return text('file', (typed) =>
    isPluginName(pluginNameOf(typed)) ? typed : refuse('Give the name of a loaded plug-in, and not a path or code.'),
  );
}
