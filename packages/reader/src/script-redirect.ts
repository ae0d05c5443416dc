// Recognises a script that does nothing but go to a fixed address. Nothing is run.

const STRING_OR_COMMENT =
  /(["'`])((?:\\[^]|(?!\1)[^\\])*)(?:\1|\\?$)|\/\*[^]*?(?:\*\/|$)|(?:\/\/|<!--|-->).*|<!\[CDATA\[|\]\]>/g;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|([^]))/gi;

const MAY_GO = /location\s*(?:\.href\s*)?=|location\s*\.(?:replace|assign)/;
/** A later timer ends an idle session. */
const MAX_DELAY_MS = 30_000;
/** Such as a timer within a listener within a function. */
const MAX_NESTING = 4;

// These match code without its white space and comments, in which each string is its number: `"0"`.
// A statement that is known to go to an address becomes that address's number: `@0@`.
const STRING = String.raw`"\d+"`;
const GOES = String.raw`@\d+@`;
const WINDOW = String.raw`(?:(?:window|self|top|parent|document)\.){0,3}`;
const ADDRESS = String.raw`${STRING}(?:\+${WINDOW}location\.(?:search|hash))*`;
const GO = new RegExp(String.raw`${WINDOW}location(?:(?:\.href)?=${ADDRESS}|\.(?:replace|assign)\(${ADDRESS}\))`, 'g');
const BLOCK = String.raw`\{${GOES};*\}`;
const CALLBACK = String.raw`(?:function\w*\(\w*\)${BLOCK}|(?:\(\w*\)|\w+)=>(?:${BLOCK}|${GOES}))`;
const CALLS = [
  String.raw`\(${CALLBACK}\)\(\)`,
  String.raw`${WINDOW}(?:body\.)?onload=${CALLBACK}`,
  String.raw`${WINDOW}setTimeout\((?:${CALLBACK}|${GOES})(?:,(?<delay>[\d.e*]+))?\)`,
  String.raw`${WINDOW}addEventListener\("(?<event>\d+)",${CALLBACK}(?:,(?:true|false|\{once:true\}))?\)`,
  String.raw`(?:\$|jQuery)(?:\(document\)\.ready)?\(${CALLBACK}\)`,
];
const CALL = new RegExp(CALLS.join('|'), 'g');
const CODE_IN_TIMER = /(?<=setTimeout\()"(\d+)"/g;
const DECLARATION = new RegExp(
  String.raw`(?<=^|[;@])(?:function([\w$]+)\(\)${BLOCK}|(?:var|let|const)([\w$]+)=${CALLBACK});*`,
);
/** Some go twice, for the sake of old browsers. As in a browser, the last address wins. */
const OVERRULED = new RegExp(`${GOES};*(?=${GOES})`, 'g');
/** `"use strict"`, and a variable that holds the address. */
const PREAMBLE = new RegExp(String.raw`^(?:${STRING};?)?(?:(?:var|let|const)([\w$]+)=(${STRING});?)?`);

/** Where the script leads, or null if it does anything else, has a condition or computes the address. */
export function scriptTarget(source: string, pageUrl: URL): string | null {
  if (!MAY_GO.test(source)) return null;
  const [strings, addresses]: [string[], string[]] = [[], []];
  const compact = (text: string): string =>
    text
      .replace(STRING_OR_COMMENT, (_, quote?: string, content: string = '') => {
        if (quote === undefined) return '';
        return quote === '`' && content.includes('${') ? '`' : `"${strings.push(unescaped(content)) - 1}"`;
      })
      .replace(/\s+/g, '');
  const script = compact(source).replace(CODE_IN_TIMER, (_, number: string) => {
    return `()=>{${compact(strings[Number(number)] ?? '')}}`;
  });
  const [preamble = '', variable, value = ''] = PREAMBLE.exec(script) ?? [];
  let code = script
    .slice(preamble.length)
    .replace(/(?<=[=(])[\w$]+/g, (name) => (name === variable ? value : name))
    .replace(GO, (statement) => {
      const address = strings[Number(/\d+/.exec(statement))] ?? '';
      return `@${addresses.push(statement.includes('location.search') ? address + pageUrl.search : address) - 1}@`;
    });
  for (let level = 0; level < MAX_NESTING; level++) {
    code = inlineFunction(code.replace(OVERRULED, '')).replace(CALL, (call, delay: string = '0', event?: string) => {
      const isOnLoad = event === undefined || /^(?:load|DOMContentLoaded)$/.test(strings[Number(event)] ?? '');
      return isOnLoad && productOf(delay) <= MAX_DELAY_MS ? statementIn(call) : call;
    });
  }
  return addresses[Number(/^;*@(\d+)@;*$/.exec(code)?.[1])] ?? null;
}

const statementIn = (code: string): string => new RegExp(GOES).exec(code)?.[0] ?? '';

/** Of a delay such as `5*1000`. */
const productOf = (factors: string): number => factors.split('*').reduce((product, each) => product * Number(each), 1);

/** Puts a declared function that only goes somewhere in the places that name it. */
function inlineFunction(code: string): string {
  const [declaration, ...names] = DECLARATION.exec(code) ?? [];
  if (declaration === undefined) return code;
  const goes = statementIn(declaration);
  return code.replace(declaration, '').replace(/([\w$]+)(\(\))?/g, (text, name: string, call?: string) => {
    if (!names.includes(name)) return text;
    return call ? goes : `()=>${goes}`;
  });
}

function unescaped(text: string): string {
  return text.replace(ESCAPE, (_, byte?: string, unit?: string, character?: string) => {
    return character ?? String.fromCharCode(parseInt(byte ?? unit ?? '', 16));
  });
}
