import {
  ADDED_COLUMNS,
  CHANGES,
  EXPORT_FORMAT_NAMES,
  EXPORT_FORMATS,
  EXTRAS,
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
  /** The fields to give, in this order. */
  columns?: List<keyof Row | Extra | `fields.${string}` | 'contentNote' | 'cursor'>;
  with?: List<Extra>;
  /** For text and Markdown, in place of the crawl's own setting. So is `drop`. */
  content?: string | null;
  drop?: string | readonly string[];
  /** Gives the rows so far, then each new one, until the crawl is over. Each has a `cursor`. */
  follow?: boolean;
  /** A row's `cursor`. Only what was recorded after that row is given. */
  since?: string;
}

type ListName = 'format' | 'state' | 'change' | 'columns' | 'with';

/** Its words are not checked yet. A list may also be one text with commas. */
export type RawExportInput = Omit<ExportInput, ListName> & Partial<Record<ListName, List<string>>>;

export interface ExportOptions {
  format: ExportFormat;
  filter: RowFilter;
  /** Row fields, extras, `fields.NAME`, `contentNote` and `cursor`. */
  columns: string[];
  extras: Extra[];
  /** The forms in which pages' content is wanted. */
  forms: ContentForm[];
  /** Those that replace the crawl's own. */
  selectors: Partial<Pick<Settings, 'content' | 'drop'>>;
  follow: boolean;
  since: Cursor | undefined;
}

const CONTENT_FORMS = ['text', 'markdown'] as const;
export type ContentForm = (typeof CONTENT_FORMS)[number];

const TABLE_FORMATS = EXPORT_FORMAT_NAMES.filter((format) => EXPORT_FORMATS[format].shape === 'table');

export function refuse(field: keyof ExportInput, message: string): never {
  throw new UsageError('bad_export', message, field);
}

export function wordsOf<Word extends string>(
  input: RawExportInput,
  field: ListName,
  known: readonly Word[],
): Word[] | undefined {
  const given = input[field];
  if (given === undefined) return undefined;
  const words = [given].flat().flatMap((text) => text.split(',').flatMap((part) => part.trim() || []));
  const find = (word: string): Word =>
    known.find((each) => each === word) ??
    known.find((each) => each.toLowerCase() === word.toLowerCase()) ??
    refuse(field, `${JSON.stringify(word)} is not one of ${known.join(', ')}.`);
  return [...new Set((words.length > 0 ? words : ['']).map(find))];
}

export function parseExportOptions(input: RawExportInput, settings: Settings, output = ''): ExportOptions {
  const [format = formatOfFile(output), another] = wordsOf(input, 'format', EXPORT_FORMAT_NAMES) ?? [];
  if (another) refuse('format', 'Give one format.');
  for (const field of ['columns', 'with', 'follow', 'since'] as const) {
    if (input[field] === undefined || input[field] === false || TABLE_FORMATS.includes(format)) continue;
    refuse(field, `This is for the formats ${TABLE_FORMATS.join(' and ')}, not ${format}.`);
  }
  const { follow = false } = input;
  const since = input.since === undefined ? undefined : parseCursor(input.since);
  const hasCursor = follow || since !== undefined;
  const columns = columnsOf(input, format, hasCursor, settings);
  const extras = EXTRAS.filter((extra) => columns.includes(extra));
  const forms = CONTENT_FORMS.filter((form) => form === format || columns.includes(form));
  if (forms.length === 0 && columns.includes('contentNote'))
    refuse('columns', 'contentNote needs text or markdown too.');
  const selectors = selectorsOf(input, forms);
  return { format, filter: filterOf(input, hasCursor), columns, extras, forms, selectors, follow, since };
}

/** An empty `drop` empties the list, as it does on the command line. */
function selectorsOf(input: RawExportInput, forms: ContentForm[]): ExportOptions['selectors'] {
  for (const field of ['content', 'drop'] as const) {
    if (input[field] !== undefined && forms.length === 0) refuse(field, 'This is for an export with text or Markdown.');
  }
  const drop = input.drop === undefined ? undefined : [input.drop].flat().filter((selector) => selector !== '');
  return parseSettings({ content: input.content, drop });
}

function columnsOf(input: RawExportInput, format: ExportFormat, hasCursor: boolean, { extract }: Settings): string[] {
  const fields = extract.map((spec) => `fields.${spec.slice(0, spec.indexOf('=')).trim()}`);
  const cursor = hasCursor ? ['cursor'] : [];
  const appended = [...(wordsOf(input, 'with', EXTRAS) ?? []), ...cursor];
  const chosen = wordsOf(input, 'columns', [...ROW_COLUMNS, ...EXTRAS, ...fields, 'contentNote', ...cursor]);
  if (chosen) return [...new Set([...chosen, ...appended])];
  const original = ROW_COLUMNS.filter((name) => !ADDED_COLUMNS.includes(name));
  const note = CONTENT_FORMS.some((form) => appended.includes(form)) ? ['contentNote'] : [];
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
