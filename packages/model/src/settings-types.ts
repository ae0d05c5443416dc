import { UsageError } from './errors.ts';
import { exactDuration, exactSize, parseDuration, parseSize, type Duration, type Size } from './units.ts';
import { formatCount } from './words.ts';

const MAX_TEXT_LENGTH = 8192;
const MAX_LIST_LENGTH = 1000;
// Postgres's integer.
const MAX_COUNT = 2_000_000_000;

/** The JSON that a setting takes, from which its flag and its API schema are built. */
export type Shape =
  | { kind: 'boolean' }
  | { kind: 'choice'; choices: readonly string[] }
  | { kind: 'scalar'; maxLength: number; nullable: boolean }
  | { kind: 'list'; maxLength: number; maxItems: number; nullable?: true };

export type ShownValue = string | number | boolean | null | string[];

/** A kind of value: `Input` is what a program gives, and `Value` what is stored. */
export interface ValueType<Value, Input> {
  shape: Shape;
  /** Stands for the value in `--help`. */
  placeholder: string;
  /** Throws a UsageError. It takes more than `Input`, since flags and forms give everything as text. */
  parse(input: unknown): Value;
  show(value: Value): ShownValue;
  /** Never set: it only carries the type. */
  input?: Input;
}

type Parse<Value> = (text: string) => Value;

export function refuse(message: string): never {
  throw new UsageError('bad_setting', message);
}

function checkedText(typed: string, maxLength: number): string {
  if (typed.length > maxLength) refuse(`Give at most ${formatCount(maxLength)} characters.`);
  // Postgres can store neither.
  if (/[\0\p{Surrogate}]/u.test(typed)) refuse('This holds a NUL or a broken character.');
  return typed;
}

function isScalar(input: unknown): input is string | number {
  return typeof input === 'string' || typeof input === 'number';
}

function scalar<Value extends string | number, Input>(
  placeholder: string,
  parse: Parse<Value>,
  show: (value: Value) => ShownValue = (value) => value,
  maxLength = MAX_TEXT_LENGTH,
): ValueType<Value, Input> {
  return {
    shape: { kind: 'scalar', maxLength, nullable: false },
    placeholder,
    parse: (input) =>
      isScalar(input) ? parse(checkedText(`${input}`, maxLength)) : refuse('Give a string or a number.'),
    show,
  };
}

function between(parse: Parse<number>, min: string, max: string): Parse<number> {
  return (typed) => {
    const amount = parse(typed);
    return amount >= parse(min) && amount <= parse(max) ? amount : refuse(`Give from ${min} to ${max}.`);
  };
}

function isWord(input: unknown, word: string): boolean {
  return typeof input === 'string' && input.trim().toLowerCase() === word;
}

export function text(
  placeholder: string,
  parse: Parse<string>,
  { show, maxLength }: { show?: (value: string) => string; maxLength?: number } = {},
): ValueType<string, string> {
  return scalar(placeholder, parse, show, maxLength);
}

export function count(min: number, max = MAX_COUNT): ValueType<number, number> {
  return scalar('number', (typed) => {
    const number = /^\d+$/.test(typed.trim()) ? Number(typed) : NaN;
    return number >= min && number <= max ? number : refuse(`Give a whole number from ${min} to ${formatCount(max)}.`);
  });
}

/** Stored in milliseconds. */
export function duration(min: string, max = '3650d'): ValueType<number, Duration> {
  return scalar('duration', between(parseDuration, min, max), exactDuration);
}

/** Stored in bytes. */
export function size(min: string, max: string): ValueType<number, Size> {
  return scalar('size', between(parseSize, min, max), exactSize);
}

export function boolean(): ValueType<boolean, boolean> {
  return {
    shape: { kind: 'boolean' },
    placeholder: '',
    parse: (input) => (typeof input === 'boolean' ? input : refuse('Give true or false.')),
    show: (value) => value,
  };
}

export function choice<Word extends string>(placeholder: string, choices: readonly Word[]): ValueType<Word, Word> {
  return {
    shape: { kind: 'choice', choices },
    placeholder,
    parse: (input) => choices.find((word) => isWord(input, word)) ?? refuse(`Give one of ${choices.join(', ')}.`),
    show: (value) => value,
  };
}

/** With a `separator`, one string may hold several items. */
export function list(
  placeholder: string,
  parse: Parse<string>,
  separator?: string,
): ValueType<string[], string | readonly string[]> {
  const itemsOf = (item: unknown): string[] => {
    if (typeof item !== 'string') refuse('Give a string or a list of strings.');
    checkedText(item, MAX_TEXT_LENGTH);
    return separator ? item.split(separator).flatMap((part) => part.trim() || []) : [item];
  };
  return {
    shape: { kind: 'list', maxLength: MAX_TEXT_LENGTH, maxItems: MAX_LIST_LENGTH },
    placeholder,
    parse(input) {
      const items: unknown[] = [input].flat();
      if (items.length > MAX_LIST_LENGTH) refuse(`Give at most ${formatCount(MAX_LIST_LENGTH)}.`);
      return [...new Set(items.flatMap(itemsOf).map((item) => parse(item)))];
    },
    show: (value) => value,
  };
}

/** A list whose order counts, so that an item may come twice. */
export function sequence(
  placeholder: string,
  parse: Parse<string>,
  maxItems: number,
): ValueType<string[], string | readonly string[]> {
  const type = list(placeholder, parse);
  return {
    ...type,
    shape: { kind: 'list', maxLength: MAX_TEXT_LENGTH, maxItems },
    parse(input) {
      const items: unknown[] = [input].flat();
      return items.length <= maxItems
        ? items.flatMap((item) => type.parse([item]))
        : refuse(`Give at most ${maxItems}.`);
    },
  };
}

/** Whether the input unsets a setting: null, or the word `none`, which a flag can give. */
export function isNone(input: unknown): boolean {
  return input === null || isWord(input, 'none');
}

export function orNone<Value, Input>(type: ValueType<Value, Input>): ValueType<Value | null, Input | null> {
  return {
    ...type,
    shape: type.shape.kind === 'scalar' ? { ...type.shape, nullable: true } : type.shape,
    parse(input) {
      if (isNone(input)) return null;
      return isScalar(input) ? type.parse(input) : refuse('Give a string, a number or null.');
    },
    show: (value) => (value === null ? null : type.show(value)),
  };
}

/** A list that null or `none` empties. */
export function listOrNone(
  placeholder: string,
  parse: Parse<string>,
): ValueType<string[], string | readonly string[] | null> {
  const type = list(placeholder, (item) => (isNone(item) ? refuse('Give none by itself.') : parse(item)));
  return {
    ...type,
    shape: { kind: 'list', maxLength: MAX_TEXT_LENGTH, maxItems: MAX_LIST_LENGTH, nullable: true },
    parse(input) {
      const items: unknown[] = [input].flat();
      return items.length === 1 && isNone(items[0]) ? [] : type.parse(input);
    },
  };
}

export function orAuto<Value, Input>(type: ValueType<Value, Input>): ValueType<Value | 'auto', Input | 'auto'> {
  return {
    ...type,
    parse: (input) => (isWord(input, 'auto') ? 'auto' : type.parse(input)),
    show: (value) => (value === 'auto' ? 'auto' : type.show(value)),
  };
}
