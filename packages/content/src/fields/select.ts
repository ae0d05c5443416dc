import vm from 'node:vm';
import { load } from 'cheerio/slim';
import type { Htmlparser2TreeAdapterMap as Tree } from 'parse5-htmlparser2-tree-adapter';
import { messageOf } from '@crawlfleet/model';
import { cutText } from '@crawlfleet/reader';
import { textOf } from './text.ts';
import { loadDocument } from './tree.ts';

export const MAX_FIELD_MATCHES = 1000;
/** Characters in all of a field's values together. */
export const MAX_FIELD_LENGTH = 1_000_000;
/** No limit on a page's shape tames every selector: `:nth-child` is quadratic in siblings. */
const TIME_LIMIT_MS = 10_000;

export interface FieldSpec {
  name: string;
  selector: string;
  attribute: string | undefined;
}

/** Why a selector cannot be used, or null if it can. */
export function selectorFault(selector: string): string | null {
  // cheerio would read `a >` as `a > *`, which is not what a cut-off selector meant.
  if (/(?<!\\)[>+~,]$/.test(selector)) return 'it ends too early';
  try {
    load('<p>').root().find(selector);
    return null;
  } catch (error) {
    return messageOf(error).replace(/\.$/, '');
  }
}

export function selectFields(
  html: string,
  specs: FieldSpec[],
  isXhtml: boolean,
  timeLimit = TIME_LIMIT_MS,
): Record<string, string[]> | null {
  return withinTime(timeLimit, () => {
    const root = loadDocument(html, isXhtml).root();
    return Object.fromEntries(
      specs.map(({ name, selector, attribute }) => [name, valuesOf(root.find(selector).toArray(), attribute)]),
    );
  });
}

function valuesOf(matches: Tree['element'][], attribute: string | undefined): string[] {
  const values: string[] = [];
  let room = MAX_FIELD_LENGTH;
  for (const match of matches) {
    if (values.length === MAX_FIELD_MATCHES || room <= 0) break;
    const value = attribute === undefined ? textOf(match) : attributeOf(match, attribute);
    if (value === undefined) continue;
    values.push(cutText(value, room));
    room -= value.length;
  }
  return values;
}

function attributeOf({ attribs }: Tree['element'], name: string): string | undefined {
  const spelling = [name, name.toLowerCase()].find((candidate) => Object.hasOwn(attribs, candidate));
  return spelling && attribs[spelling];
}

// `vm` is the one way to interrupt synchronous code. It is no sandbox here, and runs nothing from a page.
const slot: { work: (() => unknown) | null } = { work: null };
const context = vm.createContext(slot);
const callWork = new vm.Script('work()');

function withinTime<Result>(timeout: number, work: () => Result): Result | null {
  slot.work = work;
  try {
    return callWork.runInContext(context, { timeout }) as Result;
  } catch (error) {
    // The timeout's error is made in the other context, so it is no instance of our Error.
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error instanceof RangeError)
      return null;
    throw error;
  } finally {
    slot.work = null;
  }
}
