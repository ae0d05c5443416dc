import type { Json } from '@crawlfleet/model';
import { isText, type Element } from 'domhandler';

/** Whatever copies or prints a value does so by recursion. */
export const MAX_DEPTH = 64;

const WRAPPER =
  /^(?:(?:\/\/|\/\*)\s*)?(?:<!--|<!\[CDATA\[)(?:\s*\*\/)?|(?:(?:\/\/|\/\*) ?)?(?:-->|\]\]>)(?: ?\*\/)?$|;$/g;

/** The slips that templates make and that leave no doubt: a wrapper, a line break in a string, a last comma. */
function mended(source: string): string {
  const inString = (text: string): string =>
    text.replace(/[\0-\x1f]/g, (control) => JSON.stringify(control).slice(1, -1));
  return source
    .replace(WRAPPER, '')
    .replace(/"(?:[^"\\]+|\\[^])*"?|,(?=\s*[\]}])/g, (found) => (found === ',' ? '' : inString(found)));
}

function parse(source: string): Json | undefined {
  for (const mend of [String, mended]) {
    try {
      return JSON.parse(mend(source)) as Json;
    } catch {
      continue;
    }
  }
  return undefined;
}

const isShallow = (value: Json, depth: number): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (depth > 0 && Object.values(value).every((each) => isShallow(each, depth - 1)));

/** The value of each script, or its elements if it is a list. */
export function readJsonLd(scripts: Element[], faults: Set<string>): Json[] {
  return scripts.flatMap(({ children }) => {
    const source = children
      .map((node) => (isText(node) ? node.data : ''))
      .join('')
      .trim();
    if (source === '') return [];
    const value = parse(source);
    if (value !== undefined && isShallow(value, MAX_DEPTH)) return value;
    const fault = value === undefined ? 'is not JSON' : `nests more than ${MAX_DEPTH} deep`;
    faults.add(`A script of JSON-LD ${fault}, and was left out.`);
    return [];
  });
}
