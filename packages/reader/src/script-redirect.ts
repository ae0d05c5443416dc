// Recognises a script that does nothing but go to a fixed address. Nothing is run.

const STRING_OR_COMMENT =
  /(["'`])((?:\\[^]|(?!\1)[^\\])*)(?:\1|\\?$)|\/\*[^]*?(?:\*\/|$)|(?:\/\/|<!--|-->).*|<!\[CDATA\[|\]\]>/g;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|([^]))/gi;

// These match code without its white space and comments, in which each string is its number: `"0"`.
const STRING = String.raw`"\d+"`;
const WINDOW = String.raw`(?:(?:window|self|top|parent|document)\.)*`;
const ADDRESS = String.raw`${STRING}(?:\+${WINDOW}location\.(?:search|hash))*`;
const GO = String.raw`${WINDOW}location(?:(?:\.href)?=${ADDRESS}|\.(?:replace|assign)\(${ADDRESS}\))`;
/** Some go twice, for the sake of old browsers. */
const BODY = String.raw`(?:${GO};*){1,3}`;
const CALLBACK = String.raw`(?:function\w*\(\)\{${BODY}\}|\(\)=>(?:\{${BODY}\}|${GO}))`;
const CALLS = [
  String.raw`\(${CALLBACK}\)\(\)`,
  String.raw`${WINDOW}onload=${CALLBACK}`,
  String.raw`${WINDOW}setTimeout\(${CALLBACK}(?:,\d{1,4}|,[12]\d{4}|,30000)?\)`,
];
const REDIRECT = new RegExp(`^(?:${BODY}|(?:${CALLS.join('|')});*)$`);
/** `"use strict"`, and a variable that holds the address. */
const PREAMBLE = new RegExp(String.raw`^(?:${STRING};?)?(?:(?:var|let|const)([\w$]+)=(${STRING});?)?`);

/** Where the script leads, or null if it does anything else, has a condition or computes the address. */
export function scriptTarget(source: string, pageUrl: URL): string | null {
  const strings: string[] = [];
  const script = source
    .replace(STRING_OR_COMMENT, (_, quote?: string, text: string = '') => {
      if (quote === undefined) return '';
      return quote === '`' && text.includes('${') ? '`' : `"${strings.push(text) - 1}"`;
    })
    .replace(/\s+/g, '');
  const [preamble = '', variable, value = ''] = PREAMBLE.exec(script) ?? [];
  const code = script.slice(preamble.length).replace(/(?<=[=(])[\w$]+/g, (name) => (name === variable ? value : name));
  if (!REDIRECT.test(code)) return null;
  // As in a browser, the last address wins.
  const [, number, rest = ''] = /"(\d+)"([^"]*)$/.exec(code) ?? [];
  const address = strings[Number(number)]!.replace(ESCAPE, (_, byte?: string, unit?: string, character?: string) => {
    return character ?? String.fromCharCode(parseInt(byte ?? unit ?? '', 16));
  });
  return rest.includes('location.search') ? address + pageUrl.search : address;
}
