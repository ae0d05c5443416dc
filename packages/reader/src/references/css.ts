import { tokenize, tokenTypes } from 'css-tree/tokenizer';
import { string, url } from 'css-tree/utils';

const MAY_HAVE_REFERENCES = /url\(|image-set\(|@import/i;
/** A string directly within one of these is a URL. */
const URL_FUNCTION = /^(?:url|(?:-webkit-)?image-set)\($/i;
const CLOSES_URL = /[)"']/;
/** Megabytes of font may follow, which are not worth decoding. */
const DATA_URL = /^(?:url\(\s*|["'])data:/i;

/** What a stylesheet or a `style` attribute names in `url()`, `@import` and `image-set()`, in order and unresolved. */
export function cssReferences(css: string): string[] {
  if (!MAY_HAVE_REFERENCES.test(css)) return [];
  const references: string[] = [];
  /** For each open bracket, whether its strings are URLs. */
  const brackets: boolean[] = [];
  /** Before an at-rule's block only `@import` loads anything: `@namespace` and `@supports` merely name URLs. */
  let place: 'declarations' | 'import' | 'prelude' = 'declarations';

  const take = (token: string, syntax: typeof url): void => {
    if (place !== 'prelude' && !DATA_URL.test(token)) references.push(syntax.decode(token));
    if (place === 'import') place = 'prelude';
  };
  tokenize(css, (type, start, end) => {
    // Half a URL is another URL, and a stylesheet may have been cut at --max-size.
    if (end === css.length && !CLOSES_URL.test(css[end - 1]!)) return;
    switch (type) {
      case tokenTypes.Url:
        return take(css.slice(start, end), url);
      case tokenTypes.String:
        if (brackets.at(-1) ?? place === 'import') take(css.slice(start, end), string);
        return;
      case tokenTypes.Function:
      case tokenTypes.LeftParenthesis:
        brackets.push(URL_FUNCTION.test(css.slice(start, end)));
        return;
      case tokenTypes.RightParenthesis:
        brackets.pop();
        return;
      case tokenTypes.AtKeyword:
        place = css.slice(start, end).toLowerCase() === '@import' ? 'import' : 'prelude';
        return;
      case tokenTypes.Semicolon:
      case tokenTypes.LeftCurlyBracket:
      case tokenTypes.RightCurlyBracket:
        place = 'declarations';
        brackets.length = 0;
    }
  });
  return references;
}
