// Pages name a field by its label, where the API keeps its name.
import { flagOf, SETTING_NAMES, SETTINGS } from '@crawlfleet/model';

const LABELS: Record<string, string> = {
  ...Object.fromEntries(SETTING_NAMES.map((name) => [name, SETTINGS[name].label])),
  q: 'Words to find',
  url: 'URL',
  limit: 'Results a page',
  after: 'Page number',
  cursor: 'Page number',
  body: 'The form',
};

/** `maxPages` is "Maximum pages". */
export function fieldLabel(field: string): string {
  if (Object.hasOwn(LABELS, field)) return LABELS[field] ?? field;
  const words = flagOf(field).slice(2).replaceAll('-', ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}
