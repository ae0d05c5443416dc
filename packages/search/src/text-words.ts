// A text as the full-text index sees it: how often each key occurs, and the order of its words.
import { crc32 } from 'node:zlib';
import type { Language } from './language.ts';
import type { Step, Term } from './terms.ts';
import { tokensOf, type Token } from './tokens.ts';
import { splitStem } from './words.ts';

export interface Words {
  /** By key, which is a word's stem, or a unigram or bigram of text without spaces. */
  counts: Map<string, number>;
  length: number;
  /**
   * One character for each word, by a hash of its form. Phrases are looked for in this, since the positions of a
   * tsvector end at the 16,383rd word and at a word's 256th use.
   */
  sequence: string;
}

/** What stands between two spaces. */
interface Chunk {
  keys: string[];
  sequence: string;
  /** In the text that is being counted. */
  uses: number;
}

const MAX_CACHED_CHUNKS = 100_000;
const MAX_CACHED_LENGTH = 32;
const caches = new Map<Language, Map<string, Chunk>>();

export const keysOf = ({ stems, forms }: Step): string[] => (stems.length > 0 ? stems : forms);

/** In the planes past the first, where no character means anything to a regular expression. */
const symbolOf = (form: string): string => String.fromCodePoint(0x10000 + (crc32(form) % 0x100000));

/** A word that is much longer than its stem is kept too, or `configurat` would not be the start of any key. */
function keysOfToken({ form, stem }: Token): string[] {
  if (stem === null) return [form];
  return form.length - splitStem(stem).root.length > 2 ? [stem, form] : [stem];
}

function readChunk(text: string, language: Language): Chunk {
  const tokens = tokensOf(text, language);
  // A bigram or a whole snake_case word shares its position with its first part.
  const shortest: Token[] = [];
  const keys: string[] = [];
  for (const token of tokens) {
    keys.push(...keysOfToken(token));
    if (token.form.length < (shortest[token.position]?.form.length ?? Infinity)) shortest[token.position] = token;
  }
  return { keys, sequence: shortest.map(({ form }) => symbolOf(form)).join(''), uses: 0 };
}

export function wordsOf(text: string, language: Language): Words {
  if ([...caches.values()].reduce((sum, { size }) => sum + size, 0) > MAX_CACHED_CHUNKS) caches.clear();
  const cache = caches.get(language) ?? new Map<string, Chunk>();
  caches.set(language, cache);
  const chunks = chunksOf(text, language, cache);
  const counts = countKeys(chunks);
  const sequence = chunks.map((chunk) => chunk.sequence).join('');
  return { counts, length: sequence.length / 2, sequence };
}

function chunksOf(text: string, language: Language, cache: Map<string, Chunk>): Chunk[] {
  return text.split(/\s+/).map((written) => {
    const cached = cache.get(written);
    if (cached) return cached;
    if (written.length > MAX_CACHED_LENGTH) return readChunk(written, language);
    // V8 keeps a substring as a view, which would hold its whole page in memory. This makes a copy.
    const copy = ` ${written}`.slice(1);
    const chunk = readChunk(copy, language);
    cache.set(copy, chunk);
    return chunk;
  });
}

function countKeys(chunks: Chunk[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const chunk of chunks.filter((each) => each.uses++ === 0)) {
    for (const key of chunk.keys) counts.set(key, (counts.get(key) ?? 0) + chunk.uses);
    chunk.uses = 0;
  }
  return counts;
}

/** A regular expression that finds the term's words, as they were typed, in a `sequence`. */
export function patternOf({ steps }: Term): string {
  const symbolsOf = (form: string, at: number): string => {
    const { sequence } = readChunk(form, 'en');
    // Bigrams overlap, so only the last gives both of its characters.
    return at === steps.length - 1 ? sequence : sequence.slice(0, 2);
  };
  return steps
    .map(({ forms }, at) => `(?:${[...new Set(forms.map((form) => symbolsOf(form, at)))].join('|')})`)
    .join('');
}
