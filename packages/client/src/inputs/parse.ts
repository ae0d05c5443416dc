import { formatCount, unknownKeyMessage, UsageError } from '@crawlfleet/model';
import type * as z from 'zod';

const TYPES: Record<string, string> = {
  string: 'a string',
  boolean: 'true or false',
  number: 'a whole number',
  int: 'a whole number',
  array: 'a list',
  object: 'an object',
};
const UNITS: Record<string, string> = { string: ' characters', array: ' items' };

function adviceOn(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'too_big':
      return `Give at most ${formatCount(Number(issue.maximum))}${UNITS[issue.origin] ?? ''}.`;
    case 'too_small':
      return issue.origin === 'string' ? 'Fill this in.' : `Give at least ${formatCount(Number(issue.minimum))}.`;
    case 'invalid_type':
      // A parameter that is repeated in an address comes as a list.
      if (Array.isArray(issue.input) && issue.expected !== 'object') return 'Give one value.';
      return `Give ${TYPES[issue.expected] ?? 'another kind of value'}.`;
    case 'invalid_value':
      return `Choose one of ${issue.values.filter(Boolean).join(', ')}.`;
    case 'unrecognized_keys':
      return unknownKeyMessage(String(issue.keys[0]), Object.keys((issue.inst as z.ZodObject).shape));
    default:
      return 'This value cannot be used.';
  }
}

/** Throws `bad_request` for the first fault, with its field, or with `whole` if it is in no one field. */
export function parseInput<Input>(schema: z.ZodType<Input>, value: unknown, whole: string): Input {
  const result = schema.safeParse(value, { error: adviceOn });
  if (result.success) return result.data;
  const [issue] = result.error.issues as [z.core.$ZodIssue];
  const field = issue.code === 'unrecognized_keys' ? issue.keys[0] : issue.path[0];
  throw new UsageError('bad_request', issue.message, String(field ?? whole));
}
