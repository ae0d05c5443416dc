import { CrawlfleetError, SETTINGS, UsageError } from '@crawlfleet/model';
import { maskTypedUrl } from '@crawlfleet/url';
import * as z from 'zod';
import { failureOf } from '../failures.ts';
import { fieldLabel } from './plain-words.ts';

/** A posted form. Its fields are checked by the operation that takes them, as the API's are. */
export const formFields = z.record(z.string(), z.string());
export type FormFields = z.output<typeof formFields>;

export interface Refusal {
  status: number;
  message: string;
  field: string | undefined;
  /** What was posted, so that the form can be shown again as it was filled in. */
  fields: FormFields;
}

/** Throws again what the user cannot mend on the same page. */
export function refusalOf(error: unknown, fields: FormFields): Refusal {
  const { status } = failureOf(error);
  if (!(error instanceof CrawlfleetError) || status === 404 || status >= 500) throw error;
  const field = error instanceof UsageError ? error.field : undefined;
  const isLabelled = field !== undefined && (field === 'name' || field in SETTINGS);
  const message = isLabelled ? `${fieldLabel(field)}: ${error.message}` : error.message;
  const seeds = fields['seeds']?.replace(/.+/g, (line) => (line.includes('@') ? maskTypedUrl(line) : line));
  if (seeds === undefined || seeds === fields['seeds']) return { status, field, fields, message };
  const advice = 'User names and passwords are not shown, so type each again in place of ***.';
  return { status, field, fields: { ...fields, seeds }, message: `${message} ${advice}` };
}
