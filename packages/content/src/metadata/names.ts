// An author's name, out of what pages put where one belongs.
import { collapseSpace } from '../write/walk.ts';
import { datesIn } from './dates.ts';

const MAX_NAME_LENGTH = 100;
const MAX_NAME_WORDS = 7;

export const BY =
  /^(?:(?:(?:written|posted|published|words|story|article|text|created|started|authored|submitted) )?by\b:?|authors?(?:\(s\))? ?:|von |par |por |door )\s*/i;
/** What follows a name in a byline. */
const AFTER_NAME =
  / [|•·/–—-] |[|•·]| (?:on|in|at|for) (?=\S)| ?\b(?:published|updated|last updated|posted|follow$|reviewed by|edited by|\d+ min)\b/i;
const WEEKDAY = /\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? $/i;
const NO_NAME =
  /^(?:https?:|www\.|[@,;:])|\S@\S+\.|[{}<>]|^(?:anonymous|authors?|by|editor|guest|none|null|undefined|unknown|user|name|about(?: the)? author|follow|share)$|^(?:view|read|see|more|all|about) /i;

/** Undefined for what is no name: an address, a placeholder or a sentence. */
export function nameIn(value: string): string | undefined {
  let name = collapseSpace(value.slice(0, 500)).trim().replaceAll(' ,', ',').replace(BY, '');
  const [date] = datesIn(name);
  if (date) name = name.slice(0, date.index).replace(WEEKDAY, '');
  name = name
    .split(AFTER_NAME)[0]!
    .replace(/(?: on)?[\s,:;|–—-]*$/, '')
    .trim();
  const isShort = name.split(/, | and | & /).every((one) => one.split(' ').length <= MAX_NAME_WORDS);
  return name.length <= MAX_NAME_LENGTH && isShort && /\p{L}/u.test(name) && !NO_NAME.test(name) ? name : undefined;
}

export function joinNames(values: string[]): string | undefined {
  return [...new Set(values.flatMap((value) => nameIn(value) ?? []))].join(', ') || undefined;
}
