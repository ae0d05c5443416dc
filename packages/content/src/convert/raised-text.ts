// anydoc has no superscript or subscript, so 2⁶⁴ would read 264. Such text is marked in the file before anydoc reads it.
import { unzipSync, zipSync, type Unzipped } from 'fflate';

/** Noncharacters, which Unicode keeps for a program's own use. */
const MARKS = { sup: '\uFDD0', sub: '\uFDD1' };
const END = '\uFDD2';
const MARKED = /([\uFDD0\uFDD1])([^\uFDD0-\uFDD2]*)\uFDD2/g;

type Position = keyof typeof MARKS | undefined;

export const withoutMarks = (text: string): string => text.replace(/[\uFDD0-\uFDD2]/g, '');

export const marksAsTags = (html: string): string =>
  withoutMarks(
    html
      .replace(MARKED, (_, mark: string, text: string) =>
        mark === MARKS.sup ? `<sup>${text}</sup>` : `<sub>${text}</sub>`,
      )
      .replace(/<\/(su[pb])><\1>/g, ''),
  );

/** Files are changed as Latin-1, which leaves all other bytes as they are. */
const latin1 = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
const reference = (mark: string): string => `&#${mark.charCodeAt(0)};`;

/** From a word such as `superscript`, or from a distance above the baseline. */
function positionOf(value = ''): Position {
  const rise = Number.parseFloat(value);
  if (value.startsWith('sup') || rise > 0) return 'sup';
  return value.startsWith('sub') || rise < 0 ? 'sub' : undefined;
}

const PART = /\.(?:xml|x?html?|css)$/i;
const STYLE_SHEET = /^(?:word\/)?styles\.xml$|\.css$/i;
const MAX_UNPACKED_BYTES = 256 * 2 ** 20;
const MAY_BE_RAISED = /<su[pb][\s>]|vertAlign |baseline=["'][-1-9]|text-position=|vertical-align\s*:\s*su/;
const XML_TOKEN = /<!\[CDATA\[[^]*?(?:\]\]>|$)|<!--[^]*?(?:-->|$)|<([^<>]*)>|[^<]+/g;
const RUN = /^(?:[wax]:)?r$/;
const RUN_TEXT = /^(?:[wax]:)?t$/;
const CSS_POSITION = /vertical-align\s*:\s*(su[pb])/;
const STYLE_NAME = /\s(?:w:styleId|style:name)=["']([^"']*)/;
const STYLE_POSITION = /(?:^w:vertAlign w:val|text-position)=["']([^"']*)/;
const STYLE_USE = /\s(?:text:style-name|class)=["']([^"']*)/;
const VALUE = /\s(?:w:)?val=["']([^"']*)/;

/** The named styles and CSS classes that raise or lower text. */
function stylesIn(text: string): [string, Position][] {
  const styles: [string, Position][] = [];
  let name: string | undefined;
  for (const [, tag = ''] of text.matchAll(/<(\/?(?:w:style|style:style|w:vertAlign|style:text-prop)[^<>]*)>/g)) {
    if (/^\/?\w+:style\b/.test(tag)) name = STYLE_NAME.exec(tag)?.[1];
    else if (name) styles.push([name, positionOf(STYLE_POSITION.exec(tag)?.[1])]);
  }
  for (const [, selector, rule] of text.matchAll(/\.([\w-]+)\s*\{([^{}]*)\}/g)) {
    styles.push([selector!, positionOf(CSS_POSITION.exec(rule!)?.[1])]);
  }
  return styles.filter(([, position]) => position);
}

function markXml(xml: string, positionIn: (style: string) => Position): string {
  const open: { name: string; position: Position }[] = [];
  return xml.replace(XML_TOKEN, (token, tag?: string) => {
    const parent = open.at(-1);
    if (tag === undefined) {
      // A run also holds the instructions of fields.
      const isShown = !RUN.test(open.at(-2)?.name ?? '') || RUN_TEXT.test(parent!.name);
      const isText = parent?.position && isShown && !token.startsWith('<') && token.trim() !== '';
      return isText ? reference(MARKS[parent.position!]) + token + reference(END) : token;
    }
    if (tag.startsWith('/')) open.pop();
    const name = /^[\w:.-]+/.exec(tag)?.[0];
    if (!name) return token;
    // In Office, a run's properties come before its text.
    const run = open.at(name === 'a:rPr' ? -1 : -2);
    if (run && RUN.test(run.name)) {
      if (name === 'a:rPr') run.position = positionOf(/\sbaseline=["']([^"']*)/.exec(tag)?.[1]);
      else if (name === 'w:rStyle') run.position = positionIn(VALUE.exec(tag)?.[1] ?? '');
      else if (name.endsWith('vertAlign')) run.position = positionOf(VALUE.exec(tag)?.[1]);
    }
    if (tag.endsWith('/')) return token;
    const named = (STYLE_USE.exec(tag)?.[1] ?? '').split(' ').map(positionIn);
    const own = name === 'sup' || name === 'sub' ? name : positionOf(CSS_POSITION.exec(tag)?.[1]);
    // A note lies within its raised mark.
    const inherited = name === 'text:note' || name === 'w:p' ? undefined : parent?.position;
    open.push({ name, position: own ?? named.find(Boolean) ?? inherited });
    return token;
  });
}

function markZip(bytes: Uint8Array): Uint8Array {
  let size = 0;
  const unzip = (isPart: boolean): Unzipped =>
    unzipSync(bytes, {
      filter({ name, originalSize }) {
        if (PART.test(name) !== isPart) return false;
        if ((size += originalSize) > MAX_UNPACKED_BYTES) throw new Error('it unpacks to over 256 MiB');
        return true;
      },
    });
  const files = unzip(true);
  const parts = Object.entries(files).map(([name, file]) => ({ name, text: latin1(file) }));
  const raised = parts.filter(({ text }) => MAY_BE_RAISED.test(text));
  if (raised.length === 0) return bytes;
  const shared = new Map(raised.flatMap(({ name, text }) => (STYLE_SHEET.test(name) ? stylesIn(text) : [])));
  let isChanged = false;
  for (const { name, text } of shared.size > 0 ? parts : raised) {
    const own = new Map(stylesIn(text));
    const marked = markXml(text, (style) => own.get(style) ?? shared.get(style));
    if (marked === text) continue;
    files[name] = Buffer.from(marked, 'latin1');
    isChanged = true;
  }
  return isChanged ? zipSync({ ...unzip(false), ...files }, { level: 0 }) : bytes;
}

/** A stretch of text, a control word with its number, or any other control or brace. */
const RTF_TOKEN = /((?:[^\\{}]+|\\'\w\w|\\u-?\d+ ?|\\[\\{}~_-]){1,1000})|\\([a-z]+)(-?\d+)? ?|\\[^]|[{}]/g;
const RTF_NOT_TEXT = /^(?:fldinst|fonttbl|info|listtable|listoverridetable|object|pict|stylesheet)$/;
const rtfCharacter = (mark: string): string => `{\\uc0\\u${mark.charCodeAt(0) - 0x10000} }`;

function markRtf(rtf: string): string {
  const outer: (Position | 'none')[] = [];
  let position: Position | 'none';
  return rtf.replace(RTF_TOKEN, (token, text?: string, word: string = '', number?: string) => {
    if (token === '{') outer.push(position);
    else if (token === '}') position = outer.pop();
    else if (position === 'none') return token;
    else if (text?.trim() && position) return rtfCharacter(MARKS[position]) + text + rtfCharacter(END);
    else if (RTF_NOT_TEXT.test(word)) position = 'none';
    else if (word === 'super' || word === 'sub') position = number === '0' ? undefined : positionOf(word);
    else if (word === 'nosupersub' || word === 'plain' || word === 'footnote') position = undefined;
    return token;
  });
}

/** The same document, with marks around its raised and lowered text. The older Office formats are left as they are. */
export function withMarks(bytes: Uint8Array): Uint8Array {
  const start = latin1(bytes.subarray(0, 5));
  if (start === '{\\rtf') return Buffer.from(markRtf(latin1(bytes)), 'latin1');
  return start.startsWith('PK') ? markZip(bytes) : bytes;
}
