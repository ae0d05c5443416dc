import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { parseSeeds, type Seeds } from '@crawlfleet/client';
import { counted } from '@crawlfleet/model';
import { AutomaticName } from '@crawlfleet/url';
import { warn } from './terminal.ts';
import { expandVariable } from './variables.ts';

const MAX_LINES_REPORTED = 100;
const CHUNK = 5000;

/** A file is read to its end, into a temporary one, before anything is stored: its seeds may have to name the crawl. */
export async function withSeeds<Result>(
  typed: string[],
  file: string | undefined,
  work: (seeds: Seeds) => Promise<Result>,
): Promise<Result> {
  const { urls, name: typedName } = parseSeeds(
    'local',
    typed.flatMap((argument) => expandVariable(argument, 'seeds')),
  );
  if (file === undefined) return work({ name: typedName, urls });
  const name = new AutomaticName();
  for (const url of urls) name.add(url);
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'crawlfleet-seeds-'));
  const spool = path.join(folder, 'seeds');
  async function* spooled(): AsyncGenerator<string> {
    yield* urls;
    yield* readline.createInterface({ input: createReadStream(spool) });
    await fs.rm(folder, { recursive: true });
  }
  try {
    await fs.writeFile(spool, chunksOf(file, name));
    return await work({ name: name.toString(), urls: { [Symbol.asyncIterator]: spooled } });
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

async function* chunksOf(file: string, name: AutomaticName): AsyncIterable<string> {
  const { readSeedFile } = await import('./seed-file.ts');
  const lines: string[] = [];
  let faults = 0;
  const report = (line: number, message: string): void => {
    if (++faults <= MAX_LINES_REPORTED) warn(`${file === '-' ? 'Standard input' : file}, line ${line}: ${message}`);
  };
  for await (const url of readSeedFile(file, report)) {
    name.add(url);
    if (lines.push(`${url}\n`) === CHUNK) yield lines.splice(0).join('');
  }
  yield lines.join('');
  if (faults > MAX_LINES_REPORTED) warn(`${counted(faults - MAX_LINES_REPORTED, 'more line')} held no usable URL.`);
}
