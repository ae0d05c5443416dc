import type { Declaration, Effect } from './settings-declaration.ts';
import { SETTING_NAMES, SETTINGS, type SettingName, type Settings } from './settings.ts';

type EffectsOf<Name extends SettingName> = NonNullable<(typeof SETTINGS)[Name]['affects']>[number];

export type SettingsAffecting<Kind extends Effect> = {
  [Name in SettingName as Kind extends EffectsOf<Name> ? Name : never]: Settings[Name];
};

const declarations: Record<SettingName, Declaration> = SETTINGS;

export function settingsAffecting(kind: Effect): SettingName[] {
  return SETTING_NAMES.filter((name) => declarations[name].affects?.includes(kind));
}

export function pickSettings<Kind extends Effect>(settings: Settings, kind: Kind): SettingsAffecting<Kind> {
  return Object.fromEntries(settingsAffecting(kind).map((name) => [name, settings[name]])) as SettingsAffecting<Kind>;
}

/** The first of these settings that would let requests reach private addresses. */
export function settingReachingPrivate(settings: Partial<Settings>): SettingName | undefined {
  return SETTING_NAMES.find((name) => declarations[name].reachesPrivate && [settings[name]].flat().some(Boolean));
}
