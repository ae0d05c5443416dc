// Recognises a script that does nothing but go to a fixed address. Nothing is run.

const STRING_OR_COMMENT =
  /(["'`])((?:\\[^]|(?!\1)[^\\])*)(?:\1|\\?$)|\/\*[^]*?(?:\*\/|$)|(?:\/\/|<!--|-->).*|<!\[CDATA\[|\]\]>/g;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|([^]))/gi;

// These match code without its white space and comments, in which each string is a lone `"`.
const WINDOW = String.raw`(?:(?:window|self|top|parent|document)\.)*`;
const ADDRESS = String.raw`"(?:\+${WINDOW}location\.(?:search|hash))*`;
const GO = String.raw`${WINDOW}location(?:(?:\.href)?=${ADDRESS}|\.(?:replace|assign)\(${ADDRESS}\))`;
const CALLBACK = String.raw`(?:function\w*\(\)\{${GO};?\}|\(\)=>(?:\{${GO};?\}|${GO}))`;
const REDIRECT = new RegExp(
  String.raw`^(?:${GO}|${WINDOW}onload=${CALLBACK}|${WINDOW}setTimeout\(${CALLBACK}(?:,\d{1,4}|,[12]\d{4}|,30000)?\));*$`,
);

/** Where the script leads, or null if it does anything else, has a condition or computes the address. */
export function scriptTarget(source: string, pageUrl: URL): string | null {
  let address = '';
  const code = source
    .replace(STRING_OR_COMMENT, (_, quote?: string, text = '') => {
      if (quote === undefined) return '';
      address = String(text);
      return quote === '`' && address.includes('${') ? '`' : '"';
    })
    .replace(/\s+/g, '');
  if (!REDIRECT.test(code)) return null;
  const unescaped = address.replace(ESCAPE, (_, byte?: string, unit?: string, character?: string) => {
    return character ?? String.fromCharCode(parseInt(byte ?? unit ?? '', 16));
  });
  return code.includes('location.search') ? unescaped + pageUrl.search : unescaped;
}
