import { load, type CheerioAPI } from 'cheerio/slim';
import type { Element } from 'domhandler';
import { counted, messageOf, type ParsedPage } from '@crawlfleet/model';
import { cutText } from '@crawlfleet/reader';
import { parseSpec } from './spec.ts';
import { textOf } from './text.ts';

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

export function selectFields($: CheerioAPI, specs: string[]): Pick<ParsedPage, 'fields' | 'dataError'> {
  const root = $.root();
  const found = specs
    .map(parseSpec)
    .map(({ name, selector, attribute }) => ({ name, ...valuesOf(root.find(selector).toArray(), attribute) }));
  const cut = found.filter(({ isCut }) => isCut).map(({ name }) => name);
  return {
    fields: Object.fromEntries(found.map(({ name, values }) => [name, values])),
    dataError:
      cut.length > 0 ? `--extract: Cut at ${counted(MAX_FIELD_LENGTH, 'character')}: ${cut.join(', ')}.` : null,
  };
}

function valuesOf(matches: Element[], attribute: string | undefined): { values: string[]; isCut: boolean } {
  const values: string[] = [];
  let room = MAX_FIELD_LENGTH;
  for (const match of matches) {
    const value = attribute === undefined ? textOf(match) : attributeOf(match, attribute);
    if (value === undefined) continue;
    if (value.length > room) return { values: [...values, cutText(value, room)], isCut: true };
    values.push(value);
    room -= value.length;
  }
  return { values, isCut: false };
}

function attributeOf({ attribs }: Element, name: string): string | undefined {
  const spelling = [name, name.toLowerCase()].find((candidate) => Object.hasOwn(attribs, candidate));
  return spelling && attribs[spelling];
}
