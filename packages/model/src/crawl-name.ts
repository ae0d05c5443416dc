import { UsageError } from './errors.ts';

export const MAX_NAME_LENGTH = 100;

/** A name is safe as a path segment, a file name and an argument: it cannot be `..` or look like a flag. */
export function parseCrawlName(text: unknown): string {
  const fits = typeof text === 'string' && text.length <= MAX_NAME_LENGTH;
  if (fits && /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u.test(text)) return text;
  throw new UsageError(
    'bad_name',
    `A name has 1 to ${MAX_NAME_LENGTH} letters, digits, dots, underscores or hyphens, and starts with a letter or digit.`,
    'name',
  );
}
