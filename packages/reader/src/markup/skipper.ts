// Most of a page is text and tags that bear on nothing. assembly/skip.ts passes over those, in WebAssembly's memory.
import fs from 'node:fs';
import { builtFile } from '@crawlfleet/model';
import { ANCHOR, IS_NOTABLE, stepTrie, TAG_NAMES, TRIE_ROOT } from './tags.ts';
import { VisibleText } from './visible-text.ts';

// Node's types lack it.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Exports };
};

type Exports = Record<'TRIE' | 'STOPS' | 'OPEN_COUNTS' | 'TEXT_END' | 'PAGE', { value: number }> & {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  skip: (at: number, end: number, root: number, longRun: number) => number;
};

const MEMORY_PAGE = 2 ** 16;
const AFTER_PAGE = Buffer.from(`<"'>`.padEnd(32));
/** It reads and writes sixteen bytes at a time. */
const OVERRUN = 16;
/** Such a memory never shrinks, so a larger page gets one of its own. */
const MAX_SHARED_BYTES = 2 ** 20;

let compiled: object | undefined;
let shared: Skipper | undefined;

export class Skipper {
  /** By tag id: start tags less end tags. */
  readonly openCounts: Int32Array;
  readonly #skip: Exports['skip'];
  readonly #textEnd: Uint32Array;
  readonly #page: Buffer;
  readonly #text: Buffer;
  readonly #pageStart: number;
  readonly #textStart: number;
  #length = 0;

  /** It holds this page, and its text, until the next call. */
  static of(page: Buffer): Skipper {
    const skipper =
      page.length > MAX_SHARED_BYTES ? new Skipper(page.length) : (shared ??= new Skipper(MAX_SHARED_BYTES));
    skipper.#page.set(page);
    skipper.#page.set(AFTER_PAGE, page.length);
    skipper.#length = page.length;
    skipper.openCounts.fill(0);
    return skipper;
  }

  private constructor(capacity: number) {
    compiled ??= new WebAssembly.Module(fs.readFileSync(builtFile('skip.wasm')));
    const { skip, memory, TRIE, STOPS, OPEN_COUNTS, TEXT_END, PAGE } = new WebAssembly.Instance(compiled).exports;
    const [pageRoom, textRoom] = [capacity + AFTER_PAGE.length, VisibleText.roomFor(capacity) + OVERRUN];
    memory.grow(Math.ceil((pageRoom + textRoom) / MEMORY_PAGE));
    const { buffer } = memory;
    this.#skip = skip;
    this.#pageStart = PAGE.value;
    this.#textStart = PAGE.value + pageRoom;
    this.#page = Buffer.from(buffer, this.#pageStart, pageRoom);
    this.#text = Buffer.from(buffer, this.#textStart, textRoom);
    this.#textEnd = new Uint32Array(buffer, TEXT_END.value, 1);
    this.openCounts = new Int32Array(buffer, OPEN_COUNTS.value, TAG_NAMES.length);
    const trie = new Uint16Array(buffer, TRIE.value, TAG_NAMES.length * 256);
    for (let edge = 0; edge < trie.length; edge++) trie[edge] = stepTrie(edge >> 8, edge & 0xff);
    new Uint8Array(buffer, STOPS.value).set(IS_NOTABLE.map((stops, id) => stops + (id === ANCHOR ? 2 : 0)));
  }

  /** Where the page's `VisibleText` is to be written. */
  get textBuffer(): Buffer {
    return this.#text;
  }

  /** Adds to `text` what it passes over, and says where it stopped. It leaves a run that has `longRun` bytes of text. */
  skip(from: number, text: VisibleText, longRun: number): number {
    const start = this.#pageStart;
    this.#textEnd[0] = this.#textStart + text.length;
    const stop = this.#skip(start + from, start + this.#length, TRIE_ROOT, longRun);
    text.length = this.#textEnd[0] - this.#textStart;
    return stop - start;
  }
}
