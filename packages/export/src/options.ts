import type { WantedContent } from '@crawlfleet/content';
import {
  ADDED_COLUMNS,
  CHANGES,
  CHUNK_SIZE,
  EXPORT_FORMAT_NAMES,
  EXPORT_FORMATS,
  EXTRAS,
  formatCount,
  formatOfFile,
  parseHost,
  parseSettings,
  ROW_COLUMNS,
  URL_STATES,
  UsageError,
  type Change,
  type ExportFormat,
  type Extra,
  type Row,
  type Settings,
  type UrlState,
} from '@crawlfleet/model';
import type { RowFilter } from '@crawlfleet/queries';
import { parseCursor, type Cursor } from './cursor.ts';

type List<Word extends string> = Word | readonly Word[];

export interface ExportInput {
  /** By default, the one that the output's extension names, or else `jsonl`. */
  format?: ExportFormat;
  /** By default, all but `queued`. */
  state?: List<UrlState | 'all'>;
  change?: List<Change>;
  host?: string;
  /** Leaves out duplicates. By default, only the formats `markdown` and `chunks` do. */
  unique?: boolean;
  /** Gives each record in `data`, or each element if it is a list, with its page's `url`. */
  items?: boolean;
  /** The fields to give, in this order. With `items`, a row's field is `page.NAME`. */
  columns?: List<keyof Row | Extra | `${'fields' | 'data'}.${string}` | `page.${keyof Row}` | 'contentNote' | 'cursor'>;
  with?: List<Extra>;
  /** For text and Markdown, in place of the crawl's own setting. So is `drop`. */
  content?: string | null;
  drop?: string | readonly string[];
  /** With `false`, Markdown keeps a link's text and drops its address. */
  linkUrls?: boolean;
  /** For the format `chunks`: the most characters in one. By default 2,000. */
  chunkSize?: number;
  /** Gives the rows so far, then each new one, until the crawl is over. Each has a `cursor`. */
  follow?: boolean;
  /** A row's `cursor`. Only what was recorded after that row is given. */
  since?: string;
}

type ListName = 'format' | 'state' | 'change' | 'columns' | 'with';

/** Its words are not checked yet. A list may also be one text with commas. */
export type RawExportInput = Omit<ExportInput, ListName | 'chunkSize'> &
  Partial<Record<ListName, List<string>>> & { chunkSize?: number | string };

export interface ItemOptions {
  /** The columns that come from the page, each with its name in a row. The others are keys of the record. */
  pageColumns: Map<string, string>;
  /** Whether all of a record's keys follow the columns. */
  hasAllKeys: boolean;
  /** With no plug-in, a page's `--extract` fields are all that it has to give. */
  isPageAnItem: boolean;
}

export interface ExportOptions {
  format: ExportFormat;
  filter: RowFilter;
  unique: boolean;
  /** Row fields, extras, `fields.NAME`, `data.PATH`, `contentNote` and `cursor`. */
  columns: string[];
  items: ItemOptions | undefined;
  extras: Extra[];
  /** What is read from pages' stored bytes, if anything. */
  wanted: WantedContent | undefined;
  /** Those that replace the crawl's own. */
  selectors: Partial<Pick<Settings, 'content' | 'drop'>>;
  follow: boolean;
  since: Cursor | undefined;
}

const CONTENT_FORMS = ['text', 'markdown'] as const;
/** These come with a `contentNote`. */
const NOTED_EXTRAS = [...CONTENT_FORMS, 'metadata'] as const;

const TABLE_FORMATS = EXPORT_FORMAT_NAMES.filter((format) => EXPORT_FORMATS[format].shape === 'table');

export function refuse(field: keyof ExportInput, message: string): never {
  throw new UsageError('bad_export', message, field);
}

export const isDataPath = (column: string): boolean => /^data\../.test(column);

/** A word for which `isFree` holds is taken as it is. */
export function wordsOf<Word extends string>(
  input: RawExportInput,
  field: ListName,
  known: readonly Word[],
  isFree: (word: string) => boolean = () => false,
): Word[] | undefined {
  const given = input[field];
  if (given === undefined) return undefined;
  const words = [given].flat().flatMap((text) => text.split(',').flatMap((part) => part.trim() || []));
  const find = (word: string): Word =>
    (isFree(word) ? (word as Word) : undefined) ??
    known.find((each) => each === word) ??
    known.find((each) => each.toLowerCase() === word.toLowerCase()) ??
    refuse(field, `${JSON.stringify(word)} is not one of ${known.join(', ')}.`);
  return [...new Set((words.length > 0 ? words : ['']).map(find))];
}

export function parseExportOptions(input: RawExportInput, settings: Settings, output = ''): ExportOptions {
  const [format = formatOfFile(output), another] = wordsOf(input, 'format', EXPORT_FORMAT_NAMES) ?? [];
  if (another) refuse('format', 'Give one format.');
  for (const field of ['items', 'columns', 'with', 'follow', 'since'] as const) {
    if (input[field] === undefined || input[field] === false || TABLE_FORMATS.includes(format)) continue;
    refuse(field, `This is for the formats ${TABLE_FORMATS.join(' and ')}, not ${format}.`);
  }
  const { follow = false } = input;
  const since = input.since === undefined ? undefined : parseCursor(input.since);
  const hasCursor = follow || since !== undefined;
  const { unique = format === 'markdown' || format === 'chunks' } = input;
  if (unique && hasCursor) refuse('unique', 'Duplicates are found among all the pages, so this cannot follow a crawl.');
  const { columns, items } = input.items
    ? itemColumnsOf(input, hasCursor, settings)
    : { columns: columnsOf(input, format, hasCursor, settings), items: undefined };
  if (items?.hasAllKeys && follow && format === 'csv')
    refuse('columns', 'Name the columns to follow items in CSV: its header comes before the records are known.');
  const fields = items ? [...items.pageColumns.values()] : columns;
  const extras = EXTRAS.filter((extra) => fields.includes(extra));
  const wanted = wantedOf(input, format, fields);
  if (!wanted && fields.includes('contentNote')) refuse('columns', 'contentNote needs text, markdown or metadata too.');
  const selectors = selectorsOf(input, wanted?.forms ?? []);
  return {
    format,
    filter: filterOf(input, hasCursor),
    unique,
    columns,
    items,
    extras,
    wanted,
    selectors,
    follow,
    since,
  };
}

/** A guess that needs no crawl, unlike the options. */
export const mayWantContent = ({ format, with: extras, columns, unique }: RawExportInput): boolean =>
  unique === true ||
  [...NOTED_EXTRAS, 'chunks'].some((word) => [format, extras, columns].flat().join().split(',').includes(word));

function wantedOf(input: RawExportInput, format: ExportFormat, fields: string[]): WantedContent | undefined {
  const named = format === 'chunks' ? ['markdown'] : [format, ...fields];
  const forms = CONTENT_FORMS.filter((form) => named.includes(form));
  const { linkUrls } = input;
  if (linkUrls === false && !forms.includes('markdown')) refuse('linkUrls', 'This is for an export with Markdown.');
  const [chunkSize, hasMetadata] = [chunkSizeOf(input, format), named.includes('metadata')];
  return forms.length > 0 || hasMetadata ? { forms, linkUrls, chunkSize, hasMetadata } : undefined;
}

/** A form sends an empty field too. */
function chunkSizeOf({ chunkSize = '' }: RawExportInput, format: ExportFormat): number | undefined {
  const { least, usual, most } = CHUNK_SIZE;
  if (chunkSize === '') return format === 'chunks' ? usual : undefined;
  if (format !== 'chunks') refuse('chunkSize', `This is for the format chunks, not ${format}.`);
  const size = Number(chunkSize);
  if (Number.isInteger(size) && size >= least && size <= most) return size;
  return refuse('chunkSize', `Give a whole number of characters from ${least} to ${formatCount(most)}.`);
}

/** An empty `drop` empties the list, as it does on the command line. */
function selectorsOf(input: RawExportInput, forms: string[]): ExportOptions['selectors'] {
  for (const field of ['content', 'drop'] as const) {
    if (input[field] !== undefined && forms.length === 0) refuse(field, 'This is for an export with text or Markdown.');
  }
  const drop = input.drop === undefined ? undefined : [input.drop].flat().filter((selector) => selector !== '');
  return parseSettings({ content: input.content, drop });
}

const fieldColumnsOf = ({ extract }: Settings): string[] =>
  extract.map((spec) => `fields.${spec.slice(0, spec.indexOf('=')).trim()}`);

/** A bare name is the record's key, as in the header of all keys. Records often have a `title` or `status` of their own. */
function itemColumnsOf(
  input: RawExportInput,
  hasCursor: boolean,
  settings: Settings,
): Pick<ExportOptions, 'columns' | 'items'> {
  const fields = fieldColumnsOf(settings);
  const extras = wordsOf(input, 'with', EXTRAS) ?? [];
  const appended = [...extras, ...(hasCursor ? ['cursor'] : [])];
  const note = NOTED_EXTRAS.some((extra) => extras.includes(extra)) ? ['contentNote'] : [];
  const prefixed = [...ROW_COLUMNS, ...EXTRAS, 'contentNote'].map((name) => `page.${name}`);
  const known = ['url', ...fields, ...appended, ...note, ...prefixed];
  const chosen = wordsOf(input, 'columns', known, (word) => !/^(?:$|page\.|fields\.)/.test(word));
  const columns = [...new Set(chosen ? [...chosen, ...appended] : ['url', ...fields, ...appended, ...note])];
  const pageColumns = new Map(
    columns.filter((column) => known.includes(column)).map((column) => [column, column.replace(/^page\./, '')]),
  );
  return { columns, items: { pageColumns, hasAllKeys: !chosen, isPageAnItem: settings.plugin === null } };
}

function columnsOf(input: RawExportInput, format: ExportFormat, hasCursor: boolean, settings: Settings): string[] {
  const fields = fieldColumnsOf(settings);
  const cursor = hasCursor ? ['cursor'] : [];
  const appended = [...(wordsOf(input, 'with', EXTRAS) ?? []), ...cursor];
  const chosen = wordsOf(
    input,
    'columns',
    [...ROW_COLUMNS, ...EXTRAS, ...fields, 'contentNote', ...cursor],
    isDataPath,
  );
  if (chosen) return [...new Set([...chosen, ...appended])];
  const original = ROW_COLUMNS.filter((name) => !ADDED_COLUMNS.includes(name));
  const note = NOTED_EXTRAS.some((extra) => appended.includes(extra)) ? ['contentNote'] : [];
  return [...new Set([...original, ...(format === 'csv' ? fields : []), ...appended, ...note, ...ADDED_COLUMNS])];
}

function filterOf(input: RawExportInput, hasCursor: boolean): RowFilter {
  const states = wordsOf(input, 'state', [...URL_STATES, 'all']);
  if (hasCursor && states?.includes('queued'))
    refuse('state', 'A queued URL has no cursor yet, so it cannot be followed.');
  return {
    states: URL_STATES.filter((state) =>
      states ? states.includes('all') || states.includes(state) : state !== 'queued',
    ),
    host: input.host === undefined ? undefined : parseHost(input.host),
    changes: wordsOf(input, 'change', CHANGES),
  };
}
