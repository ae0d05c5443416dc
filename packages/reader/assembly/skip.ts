// AssemblyScript, which the build compiles to WebAssembly. It passes over the text and tags that tell the scanner
// nothing, sixteen bytes at a time, and stops before anything else. src/markup/skipper.ts fills its memory.

const LESS_THAN: u8 = 0x3c;
const GREATER_THAN: u8 = 0x3e;
const AMPERSAND: u8 = 0x26;
const SLASH: u8 = 0x2f;
const EQUALS: u8 = 0x3d;
const DOUBLE_QUOTE: u8 = 0x22;
const SINGLE_QUOTE: u8 = 0x27;
const SPACE: u8 = 0x20;

const MAX_TAGS = 512;
/** By a tag's id so far and the next byte of its name: the next id, in 16 bits. */
export const TRIE = memory.data(MAX_TAGS * 256 * 2, 16);
/** By tag id: 1 to stop at its start tag, plus 2 to stop at its end tag. */
export const STOPS = memory.data(MAX_TAGS);
/** By tag id: start tags less end tags, in 32 bits. */
export const OPEN_COUNTS = memory.data(MAX_TAGS * 4, 16);
/** The address at which the text goes on, in 32 bits. */
export const TEXT_END = memory.data(4, 4);
/** The page starts here. After it come `<"'>`, which end every search, and sixteen bytes that may be read. */
export const PAGE = __heap_base;

/** For each set of eight bits, the places of its ones. */
const PACKINGS = memory.data(256 * 8, 16);
for (let bits = 0; bits < 256; bits++) {
  let entry = PACKINGS + bits * 8;
  for (let place = 0; place < 8; place++) if (bits & (1 << place)) store<u8>(entry++, place);
}

/** Gives the address of the first tag or run of text that is left to the scanner, as is a run of `longRun` bytes. */
export function skip(at: usize, end: usize, root: usize, longRun: usize): usize {
  while (at < end) {
    const next = load<u8>(at) === LESS_THAN ? skipTag(at, end, root) : takeText(at, longRun);
    if (next === at) break;
    at = next;
  }
  return at;
}

/** Adds a run to the text, without its white space. */
function takeText(start: usize, longRun: usize): usize {
  const textStart = load<usize>(TEXT_END);
  let text = textStart;
  let at = start;
  while (load<u8>(at) !== LESS_THAN) {
    if (load<u8>(at) === AMPERSAND) {
      const character = commonReference(at);
      if (character === 0) return start;
      store<u16>(text, character);
      text += character > 0xff ? 2 : 1;
      at = find(at, 0x3b) + 1;
      continue;
    }
    const bytes = v128.load(at);
    const stops = v128.or(i8x16.eq(bytes, i8x16.splat(LESS_THAN)), i8x16.eq(bytes, i8x16.splat(AMPERSAND)));
    const count = ctz(i8x16.bitmask(stops) | (1 << 16));
    const kept = i8x16.bitmask(i8x16.gt_u(bytes, i8x16.splat(SPACE))) & ((1 << count) - 1);
    text = pack(text, bytes, kept & 0xff);
    text = pack(text, v128.load64_zero(at + 8), kept >> 8);
    at += count;
  }
  if (text - textStart >= longRun) return start;
  store<usize>(TEXT_END, text);
  return at;
}

/** Writes those of eight bytes that `kept` has a bit for. */
function pack(text: usize, bytes: v128, kept: i32): usize {
  v128.store(text, i8x16.swizzle(bytes, v128.load64_zero(PACKINGS + kept * 8)));
  return text + popcnt(kept);
}

/** The UTF-8 of the character, or 0 for any other reference. All numbers are little-endian. */
function commonReference(at: usize): i32 {
  const name = load<u64>(at + 1);
  if ((name & 0xffffffff) === 0x3b706d61) return AMPERSAND; // amp;
  if ((name & 0xffffff) === 0x3b746c) return LESS_THAN; // lt;
  if ((name & 0xffffff) === 0x3b7467) return GREATER_THAN; // gt;
  if ((name & 0xffffffffff) === 0x3b746f7571) return DOUBLE_QUOTE; // quot;
  if ((name & 0xffffffffff) === 0x3b7073626e) return 0xa0c2; // nbsp;
  return 0;
}

function skipTag(start: usize, end: usize, root: usize): usize {
  const isEndTag = load<u8>(start + 1) === SLASH;
  let at = start + (isEndTag ? 2 : 1);
  if (!isLetter(load<u8>(at))) return start;
  let id = root;
  for (; !endsName(load<u8>(at)); at++) id = load<u16>(TRIE + (id * 256 + load<u8>(at)) * 2);
  if (load<u8>(STOPS + id) & (isEndTag ? 2 : 1)) return start;
  at = tagEnd(at, end);
  if (at >= end) return start;
  const count = OPEN_COUNTS + id * 4;
  store<i32>(count, max(load<i32>(count) + (isEndTag ? -1 : 1), 0));
  return at + 1;
}

/** Walks over attributes as `Tokenizer` does, to the tag's `>`. */
function tagEnd(at: usize, end: usize): usize {
  while (at < end) {
    while (isSpace(load<u8>(at)) || load<u8>(at) === SLASH) at++;
    if (load<u8>(at) === GREATER_THAN) break;
    at++;
    while (!endsName(load<u8>(at)) && load<u8>(at) !== EQUALS) at++;
    while (isSpace(load<u8>(at))) at++;
    if (load<u8>(at) !== EQUALS) continue;
    at++;
    while (isSpace(load<u8>(at))) at++;
    const quote = load<u8>(at);
    if (quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE) at = find(at + 1, quote) + 1;
    else while (!isSpace(load<u8>(at)) && load<u8>(at) !== GREATER_THAN) at++;
  }
  return at;
}

function find(at: usize, byte: u8): usize {
  let found: i32;
  while ((found = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(byte)))) === 0) at += 16;
  return at + ctz(found);
}

function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

const SPACES: u64 = (1 << 0x09) | (1 << 0x0a) | (1 << 0x0c) | (1 << 0x0d) | (1 << 0x20);
const NAME_ENDS: u64 = SPACES | (1 << 0x2f) | (1 << 0x3e);

function isSpace(byte: u32): bool {
  return isIn(SPACES, byte);
}

function endsName(byte: u32): bool {
  return isIn(NAME_ENDS, byte);
}

/** `set` has a bit for each byte below 64. */
function isIn(set: u64, byte: u32): bool {
  return byte < 64 && ((set >> byte) & 1) !== 0;
}
