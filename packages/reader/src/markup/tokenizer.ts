// The HTML standard's tokenizer (13.2.5) over bytes, cut down to finding where each token ends.
import { stepTrie, TAG_NAMES, TRIE_ROOT, UNKNOWN_TAG } from './tags.ts';

export const LESS_THAN = 0x3c;
const GREATER_THAN = 0x3e;
const BANG = 0x21;
const DOUBLE_QUOTE = 0x22;
const SINGLE_QUOTE = 0x27;
const DASH = 0x2d;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const QUESTION_MARK = 0x3f;
const CDATA_OPEN = '<![CDATA[';
const CDATA_CLOSE = ']]>';
/** No attribute has this name. */
const EVERY_ATTRIBUTE = '';

const byteSet = (members: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(members.includes(String.fromCharCode(byte))));

const SPACES = '\t\n\f\r ';
const IS_SPACE = byteSet(SPACES);
const PARTS_ATTRIBUTES = byteSet(`${SPACES}/`);
const ENDS_TAG_NAME = byteSet(`${SPACES}/>`);
const ENDS_ATTRIBUTE_NAME = byteSet(`${SPACES}/>=`);
const ENDS_BARE_VALUE = byteSet(`${SPACES}>`);

const isLetter = (byte: number): boolean => (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;

/** `ignored` is a comment, a doctype or a tag that the input ends in; `text` is a `<` that opens nothing. */
export type Token = 'start' | 'end' | 'cdata' | 'ignored' | 'text';

export class Tokenizer {
  readonly bytes: Buffer;
  /** Where reading goes on. */
  position = 0;
  /** Of the last tag. */
  tagId = UNKNOWN_TAG;
  selfClosing = false;
  /** The last tag's name, or the content of the last CDATA section. */
  start = 0;
  end = 0;
  /** A bit for the first letter of each of its attributes, which spares the search for most that it lacks. */
  #initials = 0;
  #value: string | null = null;
  #attributes: Map<string, string> | null = null;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  /** Reads the token that the `<` at `at` opens. */
  read(at: number, allowCdata: boolean): Token {
    const next = this.#byteAt(at + 1);
    if (isLetter(next)) return this.#readTag(at + 1) ? 'start' : 'ignored';
    if (next === SLASH && isLetter(this.#byteAt(at + 2))) return this.#readTag(at + 2) ? 'end' : 'ignored';
    return this.#readOther(at, next, allowCdata);
  }

  /** Of the last tag, in lower case. */
  tagName(): string {
    return TAG_NAMES[this.tagId] || this.bytes.toString('latin1', this.start, this.end).toLowerCase();
  }

  /** The last tag's first attribute of this name, undecoded: one character for each byte. */
  attribute(lowerCaseName: string): string | null {
    if ((this.#initials & (1 << lowerCaseName.charCodeAt(0))) === 0) return null;
    this.#value = null;
    this.#walkAttributes(this.end, lowerCaseName);
    return this.#value;
  }

  /** All of the last tag's attributes, by their names in lower case, as `attribute` gives them. */
  attributes(): Map<string, string> {
    this.#attributes = new Map();
    this.#walkAttributes(this.end, EVERY_ATTRIBUTE);
    return this.#attributes;
  }

  /** The next `needle`, or the end of the input. */
  find(needle: string | number, from: number): number {
    const found = this.bytes.indexOf(needle, from);
    return found < 0 ? this.bytes.length : found;
  }

  /** Where the raw text after the last start tag ends. */
  rawTextEnd(name: string, allowCdata: boolean): number {
    let at = this.find(LESS_THAN, this.position);
    while (at < this.bytes.length && !this.#isEndTag(at, name)) {
      at = this.find(LESS_THAN, allowCdata && this.#isCdata(at) ? this.find(CDATA_CLOSE, at) : at + 1);
    }
    return at;
  }

  /** HTML 13.2.5.15 to 31: between `<!--` and `-->`, a `<script>` hides the next `</script>`. */
  scriptEnd(): number {
    let escapeEnd = 0;
    let hiddenUntil = 0;
    let at = this.find(LESS_THAN, this.position);
    for (; at < this.bytes.length; at = this.find(LESS_THAN, at + 1)) {
      if (this.#isEndTag(at, 'script')) {
        if (at >= hiddenUntil) break;
        hiddenUntil = 0;
      } else if (at < escapeEnd) {
        if (this.#isName(at + 1, 'script')) hiddenUntil = escapeEnd;
      } else if (this.#spells(at, '<!--')) {
        escapeEnd = this.find('-->', at + 2);
      }
    }
    return at;
  }

  #readTag(start: number): boolean {
    const { bytes } = this;
    const { length } = bytes;
    let id = TRIE_ROOT;
    let at = start;
    let byte = 0;
    for (; at < length && ENDS_TAG_NAME[(byte = bytes[at]!)] === 0; at++) id = stepTrie(id, byte);
    this.tagId = id;
    this.start = start;
    this.end = at;
    this.selfClosing = false;
    this.#initials = 0;
    const close = byte === GREATER_THAN ? at : this.#walkAttributes(at, null);
    this.position = close + 1;
    return close < length;
  }

  /** Goes to the tag's `>`, or stops at the attribute `wanted` and keeps its value. */
  #walkAttributes(from: number, wanted: string | null): number {
    const { bytes } = this;
    const { length } = bytes;
    let at = from;
    while (at < length) {
      const gapStart = at;
      while (at < length && PARTS_ATTRIBUTES[bytes[at]!] === 1) at++;
      if (at === length) break;
      if (bytes[at] === GREATER_THAN) {
        this.selfClosing = at > gapStart && bytes[at - 1] === SLASH;
        return at;
      }

      // A shift counts modulo 32, so both cases of a letter have one bit.
      this.#initials |= 1 << bytes[at]!;
      const nameStart = at++;
      while (at < length && ENDS_ATTRIBUTE_NAME[bytes[at]!] === 0) at++;
      const nameLength = at - nameStart;
      while (at < length && IS_SPACE[bytes[at]!] === 1) at++;

      let valueStart = at;
      let valueEnd = at;
      if (at < length && bytes[at] === EQUALS) {
        at++;
        while (at < length && IS_SPACE[bytes[at]!] === 1) at++;
        const quote = this.#byteAt(at);
        if (quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE) {
          valueStart = ++at;
          while (at < length && bytes[at] !== quote) at++;
          valueEnd = at++;
        } else {
          valueStart = at;
          while (at < length && ENDS_BARE_VALUE[bytes[at]!] === 0) at++;
          valueEnd = at;
        }
      }
      if (wanted === null) continue;
      if (wanted.length === nameLength && this.#spells(nameStart, wanted)) {
        this.#value = bytes.toString('latin1', valueStart, valueEnd);
        return at;
      }
      if (wanted === EVERY_ATTRIBUTE) this.#keepAttribute(nameStart, nameStart + nameLength, valueStart, valueEnd);
    }
    return length;
  }

  #keepAttribute(nameStart: number, nameEnd: number, valueStart: number, valueEnd: number): void {
    const name = this.bytes.toString('latin1', nameStart, nameEnd).toLowerCase();
    if (!this.#attributes!.has(name)) this.#attributes!.set(name, this.bytes.toString('latin1', valueStart, valueEnd));
  }

  #readOther(at: number, next: number, allowCdata: boolean): Token {
    if (next !== BANG && next !== QUESTION_MARK && next !== SLASH) {
      this.position = at + 1;
      return 'text';
    }
    if (allowCdata && this.#isCdata(at)) {
      this.start = at + CDATA_OPEN.length;
      this.end = this.find(CDATA_CLOSE, this.start);
      this.position = this.end + CDATA_CLOSE.length;
      return 'cdata';
    }
    this.position = (this.#spells(at, '<!--') ? this.#commentEnd(at) : this.find(GREATER_THAN, at)) + 1;
    return 'ignored';
  }

  /** `-->` may share its dashes with the opening `<!--`; `--!>` may not. */
  #commentEnd(open: number): number {
    const { bytes } = this;
    let at = this.find(GREATER_THAN, open);
    for (; at < bytes.length; at = this.find(GREATER_THAN, at + 1)) {
      if (bytes[at - 2] !== DASH) continue;
      if (bytes[at - 1] === DASH || (at >= open + 7 && this.#spells(at - 3, '--!'))) break;
    }
    return at;
  }

  #isCdata(at: number): boolean {
    return this.#byteAt(at + 1) === BANG && this.bytes.toString('latin1', at, at + CDATA_OPEN.length) === CDATA_OPEN;
  }

  #isEndTag(at: number, name: string): boolean {
    return this.#byteAt(at + 1) === SLASH && this.#isName(at + 2, name);
  }

  #isName(at: number, name: string): boolean {
    return this.#spells(at, name) && ENDS_TAG_NAME[this.#byteAt(at + name.length)] === 1;
  }

  #spells(at: number, lowerCase: string): boolean {
    for (let index = 0; index < lowerCase.length; index++) {
      const byte = this.#byteAt(at + index);
      if ((isLetter(byte) ? byte | 0x20 : byte) !== lowerCase.charCodeAt(index)) return false;
    }
    return true;
  }

  // One read past the end would make V8 compile every read at that place to allow for undefined.
  #byteAt(at: number): number {
    return at < this.bytes.length ? this.bytes[at]! : 0;
  }
}
