const NOT_ASCII = /[^ -~]/;
const NOT_SEARCHABLE = /(?![_#])[\p{Default_Ignorable_Code_Point}\p{Z}\p{P}\u0640]/gu;
// Only marks that writers leave out. In й, が or a Thai syllable, the mark makes another letter.
const ACCENTS = /(?<=[\p{sc=Latn}\p{sc=Grek}\p{sc=Hebr}\p{sc=Arab}е])\p{M}+|\u0301/gu;
// Letters that Unicode does not decompose, and the sigma that ends a word.
const PLAIN_LETTERS: Record<string, string> = { æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', ħ: 'h', ς: 'σ' };
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
const KATAKANA = /[ァ-ヶヽヾ]/g;
const KATAKANA_TO_HIRAGANA = -0x60;

/** Removes differences of case, width, accents and kana. Going through upper case makes `ß` equal `ss`, and `ı` equal `i`. */
export function fold(word: string): string {
  if (!NOT_ASCII.test(word)) return word.toLowerCase();
  return word
    .normalize('NFKC')
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replace(NOT_SEARCHABLE, '')
    .normalize('NFD')
    .replace(ACCENTS, '')
    .normalize('NFC')
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(KATAKANA, (kana) => String.fromCharCode(kana.charCodeAt(0) + KATAKANA_TO_HIRAGANA));
}
