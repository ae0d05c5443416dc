import * as z from 'zod';
import { parseHost } from './parse-host.ts';
import { UsageError } from './errors.ts';
import * as values from './settings-input-values.ts';
import { ORDERS, SCOPES, type Settings } from './settings.ts';
import { exactDuration, exactSize, parseDuration, parseSize } from './units.ts';
import { formatCount } from './words.ts';

const MAX_TEXT_LENGTH = 8192;
const MAX_PEM_LENGTH = 1_000_000;
const MAX_LIST_LENGTH = 1000;
// Postgres's integer.
const MAX_COUNT = 2_000_000_000;

type Parse<Value> = (text: string) => Value;

/** Turns a parser's UsageError into an issue at the setting's path. */
function checked<Input, Value>(parse: (input: Input) => Value): (input: Input, context: z.RefinementCtx) => Value {
  return (input, context) => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };
}

function text(maxLength = MAX_TEXT_LENGTH): z.ZodString {
  return z
    .string('Give a string.')
    .max(maxLength, `Give at most ${formatCount(maxLength)} characters.`)
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), 'This holds a NUL or a broken character.');
}

function one<Value>(parse: Parse<Value>): z.ZodType<Value, string | number> {
  return z.union([text(), z.number()], 'Give a string or a number.').transform(checked((input) => parse(`${input}`)));
}

function oneOrNone<Value>(parse: Parse<Value>, string = text()): z.ZodType<Value | null, string | number | null> {
  return z
    .union([string, z.number(), z.null()], 'Give a string, a number or null.')
    .transform(checked((input) => (input === null || /^\s*none\s*$/i.test(`${input}`) ? null : parse(`${input}`))));
}

/** With a `separator`, one string may hold several items. */
function list(parse: Parse<string>, separator?: string): z.ZodType<string[], string | string[]> {
  const itemsOf = (item: string): string[] =>
    separator ? item.split(separator).flatMap((part) => part.trim() || []) : [item];
  return z
    .union([z.array(text()).max(MAX_LIST_LENGTH, 'Give at most 1,000.'), text()], 'Give a string or a list of strings.')
    .transform(checked((input) => [...new Set([input].flat().flatMap(itemsOf).map(parse))]));
}

function flag(): z.ZodBoolean {
  return z.boolean('Give true or false.');
}

function choice<Word extends string>(words: readonly Word[]): z.ZodType<Word, string> {
  const message = `Give one of ${words.join(', ')}.`;
  const parse = (typed: string): Word =>
    words.find((word) => word === typed.trim().toLowerCase()) ?? values.refuse(message);
  return z
    .string(message)
    .meta({ examples: [...words] })
    .transform(checked(parse));
}

function count(least: number, most = MAX_COUNT): Parse<number> {
  return (typed) => {
    const number = /^\d+$/.test(typed.trim()) ? Number(typed) : NaN;
    if (number >= least && number <= most) return number;
    return values.refuse(`Give a whole number from ${least} to ${formatCount(most)}.`);
  };
}

function between(parse: Parse<number>, least: string, most: string): Parse<number> {
  return (typed) => {
    const amount = parse(typed);
    return amount >= parse(least) && amount <= parse(most) ? amount : values.refuse(`Give from ${least} to ${most}.`);
  };
}

function parseDelay(typed: string): number | 'auto' {
  return /^\s*auto\s*$/i.test(typed) ? 'auto' : between(parseDuration, '0', '1d')(typed);
}

function setting<Schema extends z.ZodType>(schema: Schema, help: string): z.ZodOptional<Schema> {
  return schema.optional().describe(help);
}

const duration = (least: string, most = '3650d'): Parse<number> => between(parseDuration, least, most);
const size = (least: string, most: string): Parse<number> => between(parseSize, least, most);

/** Settings as the API and the command line take them. The result has only the keys that were given. */
export const settingsInput = z.strictObject({
  scope: setting(choice(SCOPES), "Which links to follow: a seed's prefix, host or domain, or all"),
  fixedScope: setting(flag(), "Do not widen the scope to the target of a seed's redirect"),
  include: setting(list(values.parsePattern), 'Follow only URLs that match one of these regular expressions'),
  exclude: setting(list(values.parsePattern), 'Leave out URLs that match one of these regular expressions'),
  stripParam: setting(list(values.parseParameterName, ','), 'Query parameters to remove, such as sid or utm_*'),
  maxPages: setting(oneOrNone(count(1)), 'Stop when this many pages are done'),
  maxPagesPerHost: setting(oneOrNone(count(1)), 'The most pages to take from one host'),
  maxPagesPerDomain: setting(oneOrNone(count(1)), 'The most pages to take from one registrable domain'),
  maxTime: setting(oneOrNone(duration('1ms')), 'Stop after this long, such as 30m'),
  maxDepth: setting(oneOrNone(count(0)), 'The most links to follow from a seed; 0 fetches only the seeds'),
  maxStorage: setting(oneOrNone(size('1B', '1000TB')), 'Pause when the stored bytes reach this size, such as 20GB'),
  keepBytes: setting(oneOrNone(duration('0')), 'Drop raw bytes this long after parsing, such as 7d'),
  order: setting(choice(ORDERS), 'What to fetch first: breadth (nearest to a seed) or importance (most linked)'),
  delay: setting(one(parseDelay), "The wait between requests to a host, such as 250ms; auto follows the host's speed"),
  connectionsPerHost: setting(one(count(1, 256)), 'Connections to one host, across the whole fleet'),
  hostsPerDomain: setting(one(count(1, 100_000)), 'Hosts of one registrable domain that are fetched at once'),
  concurrency: setting(oneOrNone(count(1, 10_000)), 'Requests in flight in one process'),
  timeout: setting(one(duration('1ms', '1h')), 'The time allowed for a whole request, body included'),
  retries: setting(one(count(0, 20)), 'Further attempts after a network error, a 429 or a 5xx'),
  accept: setting(list(values.parseMediaRange, ','), 'Media types to download, such as application/pdf or */*'),
  maxSize: setting(one(size('1B', '256MiB')), 'Cut a body at this size, both as sent and once inflated'),
  encoding: setting(list(values.parseEncoding), 'Read pages in this charset: LABEL, or HOST=LABEL for one host'),
  sitemaps: setting(flag(), 'Also read sitemaps and feeds'),
  extract: setting(list(values.parseExtraction), 'Fill fields.NAME with the matches of NAME=SELECTOR[@ATTRIBUTE]'),
  userAgent: setting(oneOrNone(values.parseUserAgent), 'The User-Agent; its product name is the robots.txt token'),
  contact: setting(oneOrNone(values.parseContact), 'A URL or e-mail address of the operator, added to the User-Agent'),
  allowPrivate: setting(flag(), 'Allow loopback, private and link-local addresses'),
  allowAddress: setting(list(values.parseAddressRange, ','), 'Private ranges to allow, such as 10.0.0.0/8'),
  ca: setting(oneOrNone(values.parseCertificates, text(MAX_PEM_LENGTH)), 'More certificates to trust, in PEM'),
  insecure: setting(list(parseHost, ','), 'Hosts whose certificates are not checked'),
  proxy: setting(oneOrNone(values.parseProxy), 'An HTTP proxy, such as http://proxy.example:3128'),
  header: setting(list(values.parseHeader), 'Headers for the seeds\' hosts, as "Name: value"'),
  cookie: setting(list(values.parseCookie, ';'), "Cookies for the seeds' hosts, as name=value"),
  every: setting(oneOrNone(duration('1s')), 'Recrawl this long after each round ends, such as 1d'),
} satisfies { [Key in keyof Settings]: z.ZodType<Settings[Key] | undefined> });

/** Throws a UsageError whose sentence reads well after "--flag: " or "field: ". */
export function parseSettings(input: unknown): Partial<Settings> {
  const result = settingsInput.safeParse(input);
  if (result.success) return Object.fromEntries(Object.entries(result.data).filter(([, value]) => value !== undefined));
  const issue = result.error.issues[0];
  if (issue?.code === 'unrecognized_keys')
    throw new UsageError('bad_setting', 'There is no such setting.', issue.keys[0]);
  if (issue?.path[0] === undefined) throw new UsageError('bad_setting', 'Settings must be an object.');
  throw new UsageError('bad_setting', issue.message, String(issue.path[0]));
}

/** Settings in the form that they are given in, without their secrets. */
export function showSettings(settings: Settings): Record<string, unknown> {
  const { maxTime, maxStorage, keepBytes, delay, every, ca, proxy } = settings;
  const certificates = ca?.match(/BEGIN CERTIFICATE/g)?.length ?? 0;
  return {
    ...settings,
    maxTime: maxTime === null ? null : exactDuration(maxTime),
    maxStorage: maxStorage === null ? null : exactSize(maxStorage),
    keepBytes: keepBytes === null ? null : exactDuration(keepBytes),
    delay: delay === 'auto' ? delay : exactDuration(delay),
    timeout: exactDuration(settings.timeout),
    maxSize: exactSize(settings.maxSize),
    every: every === null ? null : exactDuration(every),
    ca: ca && `${certificates} ${certificates === 1 ? 'certificate' : 'certificates'}`,
    // Proxy services often put their key in the user name.
    proxy: proxy && proxy.replace(/\/\/.*@/, '//***@'),
    header: settings.header.map((header) => `${values.splitAt(':', header)[0]}: ***`),
    cookie: settings.cookie.map((cookie) => `${values.splitAt('=', cookie)[0]}=***`),
  };
}

const NAME_RULE =
  'A name has 1 to 100 letters, digits, dots, underscores or hyphens, and starts with a letter or digit.';

/** Safe as a path segment, a file name and an argument: it cannot be `..` or look like a flag. */
export const crawlName = z
  .string(NAME_RULE)
  .min(1, NAME_RULE)
  .max(100, NAME_RULE)
  .refine((name) => /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u.test(name), NAME_RULE)
  .describe("The crawl's name: letters, digits, dots, underscores and hyphens");
