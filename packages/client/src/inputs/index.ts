// What each operation takes from a program, through the library or the API. This is an entry point of its own, so that
// a command, whose flags are text already, does not load zod.
import type { ExportInput } from '@crawlfleet/export';
import { MAX_URL_BYTES } from '@crawlfleet/url';
import * as z from 'zod';
import { crawlName, settingsInput } from './settings.ts';

export { parseInput } from './parse.ts';
export { settingsInput };

export const shortText = z
  .string()
  .max(300)
  .regex(/^[^\0]*$/, 'This holds a NUL.');
export const urlText = z.string().min(1).max(MAX_URL_BYTES);
const optional = shortText.optional();
const list = z.union([z.string(), z.array(z.string())], 'Give a string, or a list of them.').optional();

export const startInput = settingsInput.extend({ name: crawlName.optional() });
export const retryInput = settingsInput.pick({ plugin: true }).extend({ host: optional, code: optional });
export const banInput = z.strictObject({ crawl: optional.describe('Without it, all crawls') });
export const searchInput = z.strictObject({ crawl: optional, host: optional, cursor: optional });
export const columnsInput = z.strictObject({
  columns: list.describe('The fields to give, in this order, with commas between them'),
});
export const linksInput = columnsInput.extend({
  to: urlText.optional().describe('Only the links to this URL'),
  from: urlText.optional().describe('Only the links that this page holds'),
});
export const changesInput = z.strictObject({
  since: optional.describe("A line's `cursor`"),
  change: z.enum(['new', 'changed', 'gone']).optional(),
  contains: optional.describe('Part of the URL'),
  lastRecrawl: z.boolean().optional(),
});
export const exportInput = z.strictObject({
  ...columnsInput.shape,
  format: optional,
  state: list,
  change: list,
  host: optional,
  with: list,
  content: z.string().nullish().describe("A CSS selector for text and Markdown, in place of the crawl's own; or none"),
  drop: list.describe("CSS selectors to leave out, in place of the crawl's own"),
  unique: z.boolean().optional(),
  linkUrls: z.boolean().optional(),
  chunkSize: z.number().optional(),
  items: z.boolean().optional(),
  follow: z.boolean().optional(),
  since: optional.describe("A row's `cursor`"),
} satisfies Record<keyof ExportInput, z.ZodType>);
