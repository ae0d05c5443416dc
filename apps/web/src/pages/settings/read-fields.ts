import {
  DEFAULT_SETTINGS,
  parseSetting,
  SETTING_NAMES,
  SETTINGS,
  type Declaration,
  type SettingName,
  type Settings,
} from '@crawlfleet/model';
import type { FormFields } from '../refusal.ts';

/** Before a setting's name: the hidden field with the value that the form began with. */
export const WAS = 'was.';
/** Before a setting's name: the box that removes a value which is not shown. */
export const REMOVE = 'remove.';

/** Whether its value is never sent to a browser. */
export function isWriteOnly(name: SettingName): boolean {
  const { secret, fromFile }: Declaration = SETTINGS[name];
  return Boolean(secret ?? fromFile);
}

/** A value of `showSettings`, as a field holds it. */
export function textOf(shown: unknown): string {
  return [shown].flat().join('\n');
}

function valueOf(name: SettingName, text: string): Settings[SettingName] {
  const { kind } = SETTINGS[name].type.shape;
  if (text.trim() === '') return DEFAULT_SETTINGS[name];
  if (kind === 'boolean') return parseSetting(name, text === 'true' || (text === 'false' ? false : text));
  return parseSetting(name, kind === 'list' ? text.split(/\r\n?|\n/).filter((line) => line.trim() !== '') : text);
}

/** Undefined for a field that was left as it was. */
function editedText(name: SettingName, fields: FormFields): string | undefined {
  const [text, was] = [fields[name], fields[WAS + name]];
  if (isWriteOnly(name) && !text?.trim()) return REMOVE + name in fields ? '' : undefined;
  // A browser does not send a box that is not ticked.
  const isUnticked = text === undefined && was !== undefined && SETTINGS[name].type.shape.kind === 'boolean';
  const given = isUnticked ? 'false' : text;
  return given === was ? undefined : given;
}

export function isEdited(name: SettingName, fields: FormFields): boolean {
  return editedText(name, fields) !== undefined;
}

/** Only the settings that the user edited, so that an old form does not undo a change made since. Empty means the default. */
export function editedSettings(fields: FormFields): Partial<Settings> {
  return Object.fromEntries(
    SETTING_NAMES.flatMap((name) => {
      const text = editedText(name, fields);
      return text === undefined ? [] : [[name, valueOf(name, text)]];
    }),
  );
}
