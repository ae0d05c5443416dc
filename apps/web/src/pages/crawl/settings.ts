import type { CrawlReport } from '@crawlfleet/client';
import { DEFAULT_SETTINGS, SETTING_NAMES, SETTINGS, showSettings } from '@crawlfleet/model';
import { html, type Html } from '../html.ts';
import { card, crawlPath, facts, muted } from '../parts.ts';
import { textOf } from '../settings/read-fields.ts';

const DEFAULTS = showSettings(DEFAULT_SETTINGS);

const wordsOf = (value: unknown): string => (value === true ? 'on' : [value].flat().join(', '));

/** The settings that differ from their defaults. */
export function settingsCard({ name, settings }: CrawlReport): Html {
  const given = SETTING_NAMES.filter((key) => textOf(settings[key]) !== textOf(DEFAULTS[key]));
  return card(
    'Settings',
    given.length > 0 && facts(given.map((key) => [SETTINGS[key].label, wordsOf(settings[key])])),
    muted(
      html`${given.length > 0 ? 'The others' : 'All'} have their defaults.
        <a href="${crawlPath(name, '/settings')}">Change settings</a>`,
    ),
  );
}
