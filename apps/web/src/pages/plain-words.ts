// What was wrong with a form or an address, for people. The API keeps the validator's words and the fields' names.
import { flagOf, formatCount, SETTING_NAMES, SETTINGS } from '@crawlfleet/model';
import type { FastifySchemaValidationError } from 'fastify';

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

export function adviceOn({ keyword, params }: FastifySchemaValidationError): string {
  const { origin, maximum, minimum, expected, values } = params;
  const unit = origin === 'string' ? ' characters' : '';
  switch (keyword) {
    case 'too_big':
      return `Give at most ${formatCount(Number(maximum))}${unit}.`;
    case 'too_small':
      return origin === 'string' ? 'Fill this in.' : `Give at least ${formatCount(Number(minimum))}.`;
    case 'invalid_type':
      return expected === 'number' || expected === 'int' ? 'Give a whole number.' : 'Give one value.';
    case 'invalid_value':
      return `Choose one of ${[values].flat().filter(Boolean).join(', ')}.`;
    case 'unrecognized_keys':
      return 'There is no such field.';
    default:
      return 'This value cannot be used.';
  }
}
