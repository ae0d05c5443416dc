import { shortText, urlText } from '@crawlfleet/client/inputs';
import { CRAWL_STATES, ROW_COLUMNS, ROW_FIELDS, URL_STATES, type FieldType, type RowField } from '@crawlfleet/model';
import { MAX_QUERY_LENGTH } from '@crawlfleet/search';
import { MAX_URL_BYTES } from '@crawlfleet/url';
import type { FastifySchema } from 'fastify';
import * as z from 'zod';

export const MAX_SEEDS = 100_000;

export const queryText = z.string().max(MAX_QUERY_LENGTH);
export const named = z.object({ name: z.string() });
export const namedHost = named.extend({ host: shortText });
export const aboutUrl = z.object({ url: urlText });
export const seedList = z
  .array(z.string().max(3 * MAX_URL_BYTES))
  .min(1)
  .max(MAX_SEEDS)
  .describe('URLs; one without a scheme gets http://, or https:// if nothing speaks HTTP there');

export function count(min: number, max: number, fallback: number): z.ZodDefault<z.ZodCoercedNumber> {
  return z.coerce.number().int().min(min).max(max).default(fallback);
}

// Answers may gain fields in later releases.
const text = z.string().nullable();
const number = z.number().nullable();
const tally = z.record(z.string(), z.number());

const FIELD_SCHEMAS: Record<FieldType, z.ZodType> = {
  string: z.string(),
  number: z.number(),
  boolean: z.boolean(),
  time: z.string(),
  lists: z.record(z.string(), z.array(z.string())),
  json: z.unknown(),
};

function fieldSchema({ type, nullable, help }: RowField): z.ZodType {
  const schema = typeof type === 'string' ? FIELD_SCHEMAS[type] : z.enum(type);
  return (nullable ? schema.nullable() : schema).describe(help);
}

export const row = z.looseObject(Object.fromEntries(ROW_COLUMNS.map((name) => [name, fieldSchema(ROW_FIELDS[name])])));

export const status = z.looseObject({
  name: z.string(),
  state: z.enum(CRAWL_STATES),
  reason: text,
  round: z.number(),
  counts: z.record(z.enum(URL_STATES), z.number()),
  pending: z.number(),
  rate: z.number(),
  secondsLeft: number,
  hosts: z.number(),
  storedBytes: z.number(),
  errors: tally,
  leftOut: tally,
  depths: tally,
  charsets: tally,
  changes: tally,
});

export const failure = z.object({
  error: z.object({ code: z.string(), message: z.string(), field: z.string().optional() }),
});

export const anyObject = z.looseObject({});

/** A route's options: the schemas of its input, and what only the OpenAPI document reads. */
export function documented<Input extends FastifySchema>(
  summary: string,
  input: Input,
  answer: z.ZodType = anyObject,
  code = 200,
): { schema: Input } {
  return { schema: { ...input, summary, response: { [code]: answer, '4xx': failure } } };
}
