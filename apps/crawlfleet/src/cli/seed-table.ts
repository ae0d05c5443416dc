import { createRequire } from 'node:module';
import { parseSeed } from '@crawlfleet/url';
import type Papa from 'papaparse';
import type { Line } from './seed-lines.ts';

// From the surest name for a column of URLs to the least.
const HEADINGS = [
  /^(?:url|uri|seed)s?$|^[网網]址$/i,
  /^(?:(?:seed|start|page|site|web)[ _-]?(?:url|address)|link|web ?site|home ?page)s?$|^(?:链接|連結)$/i,
  /^(?:address|domain|host|site)s?$|^域名$/i,
];
// A quoted cell may span this many lines. Past that, its closing quote is taken to be missing.
const MAX_ROW_LINES = 200;

export interface Table {
  /** The line of the header, or of the first row where there is none. What stands above it is a title. */
  start: Line;
  hasHeader: boolean;
  delimiter: string;
}

/** What one line or row offers as a seed, or why it offers none. */
export type Candidate = Line | { number: number; fault: string };

interface Row {
  number: number;
  /** Null when a quote is not closed. */
  cells: string[] | null;
}

const isSeed = (cell: string): boolean => typeof parseSeed(cell) === 'string';
const isHeading = (cell: string): boolean => HEADINGS.some((heading) => heading.test(cell.trim()));
const partsOf = (line: Line): string[] => line.text.split(/[,;\t"]/);

function parseCsv(lines: Line[], delimiter = ''): Papa.ParseResult<string[]> {
  const text = lines.map((line) => line.text).join('\n');
  // An import would make Node scan all its source for exports first, which is slow.
  const papa = createRequire(import.meta.url)('papaparse') as typeof Papa;
  return papa.parse(text, { delimiter, delimitersToGuess: ['\t', ';', ','], newline: '\n' });
}

/** Finds where the table starts among a file's first lines, if they hold a URL. */
export function findTable(head: Line[]): Table | undefined {
  const holdsSeed = (line: Line): boolean => partsOf(line).some(isSeed);
  const firstSeed = head.findIndex(holdsSeed);
  if (firstSeed === -1) return undefined;
  const isHeader = (line: Line): boolean => partsOf(line).some(isHeading) && !holdsSeed(line);
  const header = head.slice(0, firstSeed).findLast(isHeader);
  // A header shows the delimiter best: it holds no URL and no decimal comma.
  const sample = header ? [header] : head.filter(holdsSeed);
  const [start] = sample;
  return start && { start, hasHeader: header !== undefined, delimiter: parseCsv(sample).meta.delimiter };
}

/** The cells of the column of URLs. `head` holds the file's first lines, and `lines` all of them. */
export async function* tableCandidates(
  table: Table,
  head: Line[],
  lines: AsyncIterable<Line>,
): AsyncGenerator<Candidate> {
  const sample = parseCsv(head.slice(head.indexOf(table.start)), table.delimiter).data;
  const header = table.hasHeader ? sample[0] : undefined;
  const column = urlColumn(header ?? [], sample);
  const width = sample[0]?.length ?? 0;
  for await (const { number, cells } of rowsOf(table, lines)) {
    if (header && number === table.start.number) continue;
    if (!cells) yield { number, fault: 'A quote in this row is not closed.' };
    else if (cells.slice(width).some((cell) => cell.trim())) {
      yield { number, fault: 'This row has more cells than the first; put a cell with , or ; in double quotes.' };
    } else if (cells.some((cell) => cell.trim())) yield { number, text: cells[column] ?? '' };
  }
}

/** Of the columns that hold URLs: the best named, or else the one with most, where one with a scheme counts double. */
function urlColumn(header: string[], rows: string[][]): number {
  const scores: number[] = [];
  for (const cells of rows) {
    for (const [column, cell] of cells.entries()) {
      scores[column] = (scores[column] ?? 0) + (isSeed(cell) ? 1 + Number(cell.includes('://')) : 0);
    }
  }
  const named = HEADINGS.map((heading) => header.findIndex((cell, at) => scores[at] && heading.test(cell.trim())));
  return named.find((column) => column !== -1) ?? scores.indexOf(scores.reduce((one, other) => Math.max(one, other)));
}

async function* rowsOf(table: Table, lines: AsyncIterable<Line>): AsyncGenerator<Row> {
  const pending: Line[] = [];
  for await (const line of lines) {
    if (line.number >= table.start.number) pending.push(line);
    if (pending.length === 2 * MAX_ROW_LINES) {
      while (pending.length > MAX_ROW_LINES) yield* takeRows(pending, table.delimiter);
    }
  }
  while (pending.length > 0) yield* takeRows(pending, table.delimiter);
}

/** Takes the rows before the first broken quote, or only its line, so that one bad row swallows no others. */
function takeRows(pending: Line[], delimiter: string): Row[] {
  const { data, errors } = parseCsv(pending, delimiter);
  const broken = errors.find((error) => error.type === 'Quotes')?.row;
  return (broken === 0 ? [null] : data.slice(0, broken)).map((cells) => {
    const [first] = pending.splice(0, cells ? cells.join('').split('\n').length : 1);
    return { number: first?.number ?? 0, cells };
  });
}
