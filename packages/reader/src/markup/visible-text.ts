import { decodeHTML } from 'entities/decode';

const LESS_THAN = 0x3c;
const AMPERSAND = 0x26;
const SPACE = 0x20;
const REFERENCE = /^&#?\w+;?/;
const MAX_REFERENCE_LENGTH = 34;
/** `amp;` as a little-endian number. Most references are this one. */
const AMP = 0x3b706d61;

/** A page's text without its markup, in the page's own bytes. */
export class VisibleText {
  length = 0;
  readonly #source: Buffer;
  readonly #text: Buffer;
  readonly #keepsSpaces: boolean;

  /** `&nGt;` is five bytes, and stands for six. */
  static roomFor(sourceLength: number): number {
    return Math.ceil(sourceLength * 1.2) + 1;
  }

  /** Without spaces, the text is the same however the markup around it is indented or minified. */
  constructor(source: Buffer, room: Buffer, keepsSpaces: boolean) {
    this.#source = source;
    this.#text = room;
    this.#keepsSpaces = keepsSpaces;
  }

  get bytes(): Buffer {
    return this.#text.subarray(0, this.length);
  }

  /** The text that was taken after it had this length, undecoded: one character for each byte. */
  rawSince(length: number): string {
    return this.#text.toString('latin1', length, this.length);
  }

  /** Takes the text from `start` to the next `<`, and says where that is. */
  takeRun(start: number): number {
    const source = this.#source;
    const text = this.#text;
    const end = source.length;
    const highestDropped = this.#keepsSpaces ? -1 : SPACE;
    let length = this.length;
    let at = start;
    if (this.#keepsSpaces) text[length++] = SPACE;
    while (at < end) {
      const byte = source[at]!;
      if (byte === LESS_THAN) break;
      text[length] = byte;
      // Adds 1 or 0 with no branch, which the processor would mispredict at each word.
      length += (highestDropped - byte) >>> 31;
      at++;
      if (byte === AMPERSAND) {
        this.length = length;
        at = this.#takeReference(at);
        length = this.length;
      }
    }
    this.length = length;
    return at;
  }

  takeLiteral(start: number, end: number): void {
    for (let at = start; at < end; at++) this.#takeByte(this.#source[at]!);
  }

  /** The ampersand before `at` has been taken already. */
  #takeReference(at: number): number {
    const source = this.#source;
    if (at + 4 <= source.length && source.readInt32LE(at) === AMP) return at + 4;
    const reference = REFERENCE.exec(source.toString('latin1', at - 1, at + MAX_REFERENCE_LENGTH))?.[0];
    if (reference === undefined) return at;
    this.length--;
    for (const byte of Buffer.from(decodeHTML(reference))) this.#takeByte(byte);
    return at - 1 + reference.length;
  }

  #takeByte(byte: number): void {
    if (byte > SPACE || this.#keepsSpaces) this.#text[this.length++] = byte;
  }
}
