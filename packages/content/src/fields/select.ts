import { load, type CheerioAPI } from 'cheerio/slim';
import type { Element } from 'domhandler';
import { messageOf } from '@crawlfleet/model';
import { cutText } from '@crawlfleet/reader';
import { parseSpec } from './spec.ts';
import { textOf } from './text.ts';

export const MAX_FIELD_MATCHES = 1000;
/** Characters in all of a field's values together. */
export const MAX_FIELD_LENGTH = 1_000_000;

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

export function selectFields($: CheerioAPI, specs: string[]): Record<string, string[]> {
  const root = $.root();
  return Object.fromEntries(
    specs
      .map(parseSpec)
      .map(({ name, selector, attribute }) => [name, valuesOf(root.find(selector).toArray(), attribute)]),
  );
}

function valuesOf(matches: Element[], attribute: string | undefined): string[] {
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

function attributeOf({ attribs }: Element, name: string): string | undefined {
  const spelling = [name, name.toLowerCase()].find((candidate) => Object.hasOwn(attribs, candidate));
  return spelling && attribs[spelling];
}
