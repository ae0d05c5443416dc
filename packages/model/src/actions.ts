// `--action`: what the browser does on a page, written as VERB or VERB:ARGUMENT.
import { parseSelector } from './settings-parsers.ts';
import { refuse } from './settings-types.ts';
import { exactDuration, parseDuration } from './units.ts';

export const MAX_ACTIONS = 50;
const MAX_WAIT_MS = 60_000;
const MASK = '***';

/** The keys that `press` takes, with the codes by which the browser knows them. */
export const KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};
type Key = keyof typeof KEY_CODES;
const KEYS = Object.keys(KEY_CODES) as Key[];

export type Action =
  | { type: 'wait'; milliseconds: number }
  | { type: 'wait-for' | 'click' | 'click-all'; selector: string }
  | { type: 'scroll-down' | 'scroll-up'; selector?: string }
  | { type: 'write'; text: string }
  | { type: 'press'; key: Key };

/** Throws a UsageError, which never quotes what is to be written. */
export function parseAction(typed: string): Action {
  const [, verb = '', argument = ''] = /^([^:]*):?(.*)$/s.exec(typed)!;
  const type = verb.trim().toLowerCase();
  switch (type) {
    case 'wait': {
      const milliseconds = parseDuration(argument);
      return milliseconds <= MAX_WAIT_MS
        ? { type, milliseconds }
        : refuse(`A wait may last ${exactDuration(MAX_WAIT_MS)} at most.`);
    }
    case 'wait-for':
    case 'click':
    case 'click-all':
      return { type, selector: parseSelector(argument) };
    case 'scroll-down':
    case 'scroll-up':
      return argument.trim() ? { type, selector: argument.trim() } : { type };
    case 'write':
      if (argument === MASK) refuse(`Type the text in place of ${MASK}.`);
      return { type, text: argument || refuse('Give the text to write, as in write:rope.') };
    case 'press': {
      const key = KEYS.find((name) => name.toLowerCase() === argument.trim().toLowerCase());
      return { type, key: key ?? refuse(`The key to press must be one of ${KEYS.join(', ')}.`) };
    }
    default:
      return refuse(
        'An action is wait:DURATION, wait-for:SELECTOR, click:SELECTOR, click-all:SELECTOR, scroll-down, scroll-up, write:TEXT or press:KEY.',
      );
  }
}

/** As the setting `action` holds it. */
export function formatAction(action: Action): string {
  if (action.type === 'wait') return `wait:${exactDuration(action.milliseconds)}`;
  if (action.type === 'write') return `write:${action.text}`;
  if (action.type === 'press') return `press:${action.key}`;
  return action.selector ? `${action.type}:${action.selector}` : action.type;
}

/** What is written may be a password. */
export function maskAction(action: string): string {
  return action.startsWith('write:') ? `write:${MASK}` : action;
}
