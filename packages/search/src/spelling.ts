// A misspelt word is corrected by looking up its variants in the index, so no vocabulary has to be kept.
import { fold } from './fold.ts';
import type { Term } from './terms.ts';

/** A shorter word is one edit away from too many others. */
const CORRECTABLE = /^(?=(?:.*\p{L}){4})[\p{L}\p{N}_]{4,40}$/u;
const WORD = /[\p{L}\p{M}\p{N}]+(?:_+[\p{L}\p{M}\p{N}]+)*/gu;

/** The letters of each alphabet, as they are after folding. */
const ALPHABETS = [
  'abcdefghijklmnopqrstuvwxyz',
  'абвгдежзийклмнопрстуфхцчшщъыьэюяєії',
  'αβγδεζηθικλμνξοπρστυφχψω',
  'אבגדהוזחטיכךלמםנןסעפףצץקרשת',
  'ابتثجحخدذرزسشصضطظعغفقكلمنهوىيةء',
];

/** Every word that is one letter longer, shorter or different, or has two neighbours swapped. Digits stay as they are. */
export function variantsOf({ isQuoted, steps: [step] }: Term): string[] {
  const word = step?.forms[0] ?? '';
  if (isQuoted || !CORRECTABLE.test(word)) return [];
  const letters = Array.from(word);
  const alphabet = Array.from(ALPHABETS.find((each) => letters.some((letter) => each.includes(letter))) ?? word);
  const variants = new Set<string>();
  for (const [at, letter] of [...letters, ''].entries()) {
    const edit = (count: number, ...put: string[]): unknown =>
      variants.add(letters.toSpliced(at, count, ...put).join(''));
    const next = letters[at + 1] ?? '';
    if (/^\p{L}{2}$/u.test(letter + next)) edit(2, next, letter);
    for (const other of alphabet) edit(0, other);
    if (/\p{L}/u.test(letter)) for (const other of ['', ...alphabet]) edit(1, other);
  }
  return [...variants].filter((variant) => variant !== word && !/^_|_$/.test(variant));
}

/** The one of `variants` that stands in the most texts. */
export function commonestOf(variants: string[], texts: string[]): string | undefined {
  const counts = new Map(variants.map((variant) => [variant, 0]));
  for (const text of texts) {
    const words = Array.from(new Set(text.match(WORD)), fold);
    for (const word of new Set(words.flatMap((each) => [each, ...each.split('_')]))) {
      const count = counts.get(word);
      if (count !== undefined) counts.set(word, count + 1);
    }
  }
  return [...counts].filter(([, count]) => count > 0).sort(([, one], [, other]) => other - one)[0]?.[0];
}
