import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { codeOf, messageOf, UsageError } from '@crawlfleet/model';
import { DecodeStream } from 'encoding-sniffer';

const MAX_LINE_LENGTH = 1_000_000;
const NOT_TEXT = 'is not UTF-8 text, or UTF-16 with a byte order mark; save it as CSV or plain text in UTF-8';
const READ_FAILURES: Record<string, string> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'may not be read by this user',
};

export interface Line {
  number: number;
  text: string;
}

export function seedFileError(path: string, fault: string): UsageError {
  const name = path === '-' ? 'Standard input' : `The seed file ${JSON.stringify(path)}`;
  return new UsageError('bad_seed_file', `${name} ${fault}.`, 'seeds');
}

/** A seed file's lines, without the blank ones and the comments. */
export async function* seedLines(path: string): AsyncGenerator<Line> {
  let number = 0;
  let rest = '';
  for await (const chunk of textOf(path)) {
    if (chunk.includes('\0')) throw seedFileError(path, NOT_TEXT);
    // A CR at the end of a chunk may be half of a CRLF.
    const texts = (rest + chunk).split(/\r\n|\n|\r(?!$)/);
    rest = texts.pop() ?? '';
    for (const text of texts) {
      number += 1;
      // `#12,…` is a numbered row of a table.
      if (!/^\s*(?:$|#(?!\d+[,;\t]))/.test(text)) yield { number, text };
    }
    if (rest.length > MAX_LINE_LENGTH) {
      throw seedFileError(path, `has over a million characters in line ${number + 1}; give one URL a line`);
    }
  }
}

async function* textOf(path: string): AsyncGenerator<string> {
  // A byte order mark overrides the label.
  const decoder = new DecodeStream({ transportLayerEncodingLabel: 'utf-8' });
  try {
    // A failure to read ends the decoder with the same error.
    yield* pipeline(path === '-' ? process.stdin : createReadStream(path), decoder, () => {});
  } catch (error) {
    throw seedFileError(path, READ_FAILURES[codeOf(error) ?? ''] ?? `cannot be read: ${messageOf(error)}`);
  }
  yield '\n';
}
