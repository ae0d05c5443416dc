import type { Language } from './language.ts';
import { charactersOf, partsOf, type Piece, piecesOf } from './pieces.ts';
import { wordOf } from './words.ts';

// The tokenizer. After a change to what it gives, a migration must have every page indexed again.

/** Neither `form` nor `stem` holds a space, a quote or a backslash, or starts with punctuation. */
export interface Token {
  /** As written, but folded. */
  form: string;
  /** Null in scripts without spaces. A word with two stems gives two tokens. */
  stem: string | null;
  /** Counts words and unspaced characters. A whole `snake_case` word or a bigram stands where its first part does. */
  position: number;
  start: number;
  end: number;
}

/** Words, `snake_case` whole and in parts, and the unigrams and bigrams of unspaced text, in the order of positions. */
export function tokensOf(text: string, language: Language): Token[] {
  const tokens: Token[] = [];
  let position = 0;

  const addWord = ({ text: word, start }: Piece): boolean => {
    const { form, stems } = wordOf(word, language);
    if (form) for (const stem of stems) tokens.push({ form, stem, position, start, end: start + word.length });
    return form !== '';
  };
  const addRun = (run: Piece): void => {
    let last: Token | undefined;
    for (const { form, start, end } of charactersOf(run)) {
      if (last) tokens.push({ form: last.form + form, stem: null, position: last.position, start: last.start, end });
      last = { form, stem: null, position: position++, start, end };
      tokens.push(last);
    }
  };

  for (const piece of piecesOf(text)) {
    if (piece.isRun) addRun(piece);
    else if (piece.text.includes('_')) {
      addWord(piece);
      for (const part of partsOf(piece)) if (addWord(part)) position++;
    } else if (addWord(piece)) position++;
  }
  return tokens;
}

// "25.1. " and "F.3. "
const SECTION_NUMBER = /^\s*(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*\.\s/;

/** Equal for a title and a query that is exactly that title, apart from folding, punctuation and a section's number. */
export function titleKey(text: string): string {
  return Array.from(piecesOf(text.replace(SECTION_NUMBER, '')), (piece) => wordOf(piece.text, 'en').form).join(' ');
}
