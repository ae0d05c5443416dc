// A crawl knows its plug-in as NAME@DIGEST. The code itself stays with the processes that loaded it.
import { refuse } from './settings-types.ts';

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}$/u;

/** `none` is what removes a plug-in. */
export const isPluginName = (text: string): boolean => NAME.test(text) && text.toLowerCase() !== 'none';

export const pluginId = (name: string, digest: string): string => `${name}@${digest}`;

export const pluginNameOf = (id: string): string => id.replace(/@[0-9a-f]{12}$/, '');

/** A name, or a whole id. */
export function parsePluginReference(typed: string): string {
  const text = typed.trim();
  return isPluginName(pluginNameOf(text)) ? text : refuse('Give the name of a loaded plug-in, and not a path or code.');
}
