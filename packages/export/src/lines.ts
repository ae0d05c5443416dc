// Lists of lines that may be larger than memory. A line holds no line feed.
import type { Span } from '@crawlfleet/model';
import type { TempFile } from './temp-file.ts';

const PIECE_LENGTH = 32 << 10;
const RUN_LENGTH = 8 << 20;

/** Gives its lines back in the order in which they were added. */
export class LineSpool {
  readonly #file: TempFile;
  readonly #written: Span[] = [];
  #unwritten = '';

  constructor(file: TempFile) {
    this.#file = file;
  }

  async add(line: string): Promise<void> {
    this.#unwritten += `${line}\n`;
    if (this.#unwritten.length < PIECE_LENGTH) return;
    this.#written.push(await this.#file.append(this.#unwritten));
    this.#unwritten = '';
  }

  /** In pieces of whole lines. */
  async *text(): AsyncGenerator<string> {
    for (const span of this.#written) yield await this.#file.read(span);
    if (this.#unwritten) yield this.#unwritten;
  }

  async *lines(): AsyncGenerator<string> {
    for await (const piece of this.text()) yield* piece.slice(0, -1).split('\n');
  }
}

/** An external merge sort: runs are sorted in memory, written out, and merged as they are read. */
export class LineSorter {
  readonly #file: TempFile;
  readonly #runLength: number;
  readonly #runs: LineSpool[] = [];
  readonly #unsorted: string[] = [];
  #unsortedLength = 0;

  constructor(file: TempFile, runLength = RUN_LENGTH) {
    this.#file = file;
    this.#runLength = runLength;
  }

  async add(line: string): Promise<void> {
    this.#unsorted.push(line);
    this.#unsortedLength += line.length;
    if (this.#unsortedLength >= this.#runLength) await this.#writeRun();
  }

  async *sorted(): AsyncGenerator<string> {
    await this.#writeRun();
    const streams = this.#runs.map((run) => run.lines());
    // Merging in pairs, first in first out, makes a balanced tree.
    for (let left; (left = streams.shift());) {
      const right = streams.shift();
      if (right) streams.push(merge(left, right));
      else yield* left;
    }
  }

  async #writeRun(): Promise<void> {
    const run = new LineSpool(this.#file);
    for (const line of this.#unsorted.splice(0).sort()) await run.add(line);
    this.#unsortedLength = 0;
    this.#runs.push(run);
  }
}

async function* merge(left: AsyncGenerator<string>, right: AsyncGenerator<string>): AsyncGenerator<string> {
  let next = await right.next();
  for await (const line of left) {
    for (; !next.done && next.value < line; next = await right.next()) yield next.value;
    yield line;
  }
  if (!next.done) yield next.value;
  yield* right;
}
