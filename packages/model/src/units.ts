import { UsageError } from './errors.ts';

/** A number with a unit, such as `250ms` or `1h30m`, or 0. */
export type Duration = 0 | `${number}${string}${'s' | 'sec' | 'm' | 'min' | 'h' | 'd' | 'w'}`;

/** A number with a unit, such as `500KB` or `2GiB`. */
export type Size = `${number}${'' | 'K' | 'M' | 'G' | 'T' | 'Ki' | 'Mi' | 'Gi' | 'Ti'}B`;

type Units = Record<string, number>;

const DURATION_UNITS: Units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_SPELLINGS: Units = { ...DURATION_UNITS, sec: 1000, min: 60_000, w: 604_800_000 };
const SIZE_UNITS: Units = { B: 1, KB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 };
const SIZE_SPELLINGS: Units = { ...SIZE_UNITS, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 };

const AMOUNT = /(\d+(?:\.\d+)?|\.\d+) ?([a-z]+) ?/gy;
const MAX_TEXT_LENGTH = 64;

/** Milliseconds, from `250ms`, `1.5s` or `1h30m`. */
export function parseDuration(text: string): number {
  const milliseconds = sumOfAmounts(text, DURATION_SPELLINGS);
  if (milliseconds !== undefined) return milliseconds;
  throw new UsageError(
    'bad_duration',
    missingUnitHint(text, 's', 'ms') ?? 'Give a duration such as 250ms, 2s, 5m, 1h30m or 7d.',
  );
}

/** Bytes, from `500KB`, `10MB` or `1GiB`. A KB is 1,000 bytes and a KiB 1,024. */
export function parseSize(text: string): number {
  const bytes = sumOfAmounts(text, SIZE_SPELLINGS);
  if (bytes !== undefined) return bytes;
  throw new UsageError('bad_size', missingUnitHint(text, 'MB', 'KB') ?? 'Give a size such as 500KB, 10MB or 2GiB.');
}

/** For people, so rounded: `250ms`, `1.5s`, `2m 5s`, `3d 4h`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 999.5) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < 9950) return `${Math.round(milliseconds / 100) / 10}s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return twoUnits(seconds, 60, 'm', 's');
  const minutes = Math.round(seconds / 60);
  return minutes < 1440 ? twoUnits(minutes, 60, 'h', 'm') : twoUnits(Math.round(minutes / 60), 24, 'd', 'h');
}

/** For people, so rounded to three digits: `512B`, `48.2KB`, `10MB`. */
export function formatSize(bytes: number): string {
  const rounded = Number(Math.round(bytes).toPrecision(3));
  const [unit, size] = Object.entries(SIZE_UNITS).findLast(([, each]) => each <= rounded) ?? ['B', 1];
  return `${rounded / size}${unit}`;
}

/** What `parseDuration` reads back as the same number. */
export function exactDuration(milliseconds: number): string {
  return inLargestWholeUnit(milliseconds, DURATION_UNITS);
}

/** What `parseSize` reads back as the same number. */
export function exactSize(bytes: number): string {
  return inLargestWholeUnit(bytes, SIZE_SPELLINGS);
}

function sumOfAmounts(text: string, units: Units): number | undefined {
  const typed = text.trim().toLowerCase();
  if (typed === '0') return 0;
  if (typed === '' || typed.length > MAX_TEXT_LENGTH || typed.replace(AMOUNT, '') !== '') return undefined;
  let sum = 0;
  for (const [, amount, unit] of typed.matchAll(AMOUNT)) {
    sum += Number(amount) * (Object.entries(units).find(([name]) => name.toLowerCase() === unit)?.[1] ?? NaN);
  }
  return Number.isSafeInteger(Math.round(sum)) ? Math.round(sum) : undefined;
}

function missingUnitHint(text: string, likely: string, other: string): string | undefined {
  const number = /^\d{1,15}(?:\.\d{1,15})?$/.exec(text.trim())?.[0];
  return number && `${number} needs a unit, such as ${number}${likely} or ${number}${other}.`;
}

function twoUnits(count: number, perLarge: number, large: string, small: string): string {
  const whole = `${Math.floor(count / perLarge)}${large}`;
  return count % perLarge === 0 ? whole : `${whole} ${count % perLarge}${small}`;
}

function inLargestWholeUnit(amount: number, units: Units): string {
  const largestFirst = Object.entries(units).toSorted(([, a], [, b]) => b - a);
  const unit = largestFirst.find(([, size]) => amount >= size && amount % size === 0);
  return unit ? `${amount / unit[1]}${unit[0]}` : String(amount);
}
