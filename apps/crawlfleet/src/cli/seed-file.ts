import { parseSeedReference } from '@crawlfleet/url';
import { type Line, seedFileError, seedLines } from './seed-lines.ts';
import { type Candidate, findTable, tableCandidates } from './seed-table.ts';

// A table's title, header and first URL must lie within these lines.
const HEAD_LINES = 100;

/**
 * The seeds in a list or a CSV table, as `parseSeedReference` gives them; `-` is standard input. Duplicates are not dropped.
 * Throws a UsageError when the file cannot be read or holds no usable seed.
 */
export async function* readSeedFile(
  path: string,
  onBadLine: (line: number, message: string) => void,
): AsyncIterable<string> {
  let isEmpty = true;
  for await (const candidate of candidatesIn(path)) {
    const seed = 'fault' in candidate ? { message: candidate.fault } : seedOf(candidate.text);
    if (typeof seed === 'string') {
      isEmpty = false;
      yield seed;
    } else onBadLine(candidate.number, seed.message);
  }
  if (isEmpty) throw seedFileError(path, 'holds no usable URL');
}

function seedOf(text: string): string | { message: string } {
  if (text.includes('\ufffd')) return { message: 'This URL is not in UTF-8; save the file as UTF-8.' };
  return parseSeedReference(text.replace(/\s#.*/, ''));
}

async function* candidatesIn(path: string): AsyncGenerator<Candidate> {
  const rest = seedLines(path);
  try {
    const head: Line[] = [];
    while (head.length < HEAD_LINES) {
      const next = await rest.next();
      if (next.done) break;
      head.push(next.value);
    }
    const lines = joined(head, rest);
    const table = findTable(head);
    // In a list, commas and semicolons belong to the URLs. Only the file's name or a header says otherwise.
    const hasColumns = table?.hasHeader && table.start.text.includes(table.delimiter);
    yield* table && (hasColumns || /\.[ct]sv$/i.test(path)) ? tableCandidates(table, head, lines) : lines;
  } finally {
    await rest.return(undefined);
  }
}

async function* joined(head: Line[], rest: AsyncIterable<Line>): AsyncGenerator<Line> {
  yield* head;
  yield* rest;
}
