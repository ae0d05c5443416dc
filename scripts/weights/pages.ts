// Pages with their known text, and how a text is compared with that.
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';

export interface KnownPage {
  type: string;
  words: string[];
  html: () => string;
}

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

/** In the order of their ids. */
export function readPages(folder: string): KnownPage[] {
  const read = (file: string): string => gunzipSync(fs.readFileSync(path.join(folder, file))).toString();
  const known = JSON.parse(read('ground-truth.json.gz')) as Record<string, { type: string; text?: string | null }>;
  return Object.entries(known)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, { type, text }]) => ({ type, words: wordsOf(text ?? ''), html: () => read(`html/${id}.html.gz`) }));
}

/** Gives a function that takes items out of a bag, and counts those that were there. */
function bagOf(items: string[]): (wanted: string[]) => number {
  const left = new Map<string, number>();
  for (const item of items) left.set(item, (left.get(item) ?? 0) + 1);
  return (wanted) => wanted.filter((item) => left.get(item) && left.set(item, left.get(item)! - 1)).length;
}

export function f1(words: string[], known: string[]): number {
  const size = words.length + known.length;
  return size === 0 ? 1 : (2 * bagOf(known)(words)) / size;
}

const runsOf = (words: string[], length: number): string[] =>
  words.slice(length - 1).map((_, index) => words.slice(index, index + length).join(' '));

/** Gives a function to call on each passage in turn, for the share of its runs of words that the known text has. */
export function labeller(known: string[]): (words: string[]) => number {
  const bags = [1, 2, 3].map((length) => bagOf(runsOf(known, length)));
  return (words) => {
    const length = Math.min(words.length, bags.length);
    const runs = runsOf(words, length);
    // One word may be there by chance.
    return ((length === 1 ? 0.6 : 1) * bags[length - 1]!(runs)) / runs.length;
  };
}
