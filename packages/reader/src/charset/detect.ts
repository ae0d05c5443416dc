// Ranks charsets for a sample by three things: how odd it looks in each, the labels, and two libraries' language models.
import { createRequire } from 'node:module';
import chardet from 'chardet';
import type * as Jschardet from 'jschardet';
import { decode } from '../decode.ts';
import { charsetOfLabel } from './labels.ts';
import { oddness } from './oddness.ts';
import type { Sample } from './sample.ts';

/** Points taken off for a label, and for the detectors' best fit: a fixed part, and a part for each high byte. */
const LABEL = { base: 3, perByte: 0.1 };
const MODELS = { base: 2.5, perByte: 0.4 };
/** chardet knows fewer languages, and is unreliable on short text. */
const CHARDET_SHARE = 0.25;

export const LATIN_1 = 'windows-1252';

/** Each charset's name in jschardet, and a penalty for being rare. Ties go to the earlier. */
const DETECTABLE: Record<string, [model: string, penalty: number]> = {
  'windows-1252': ['cp1252', 0],
  GBK: ['gb18030', 0.3],
  'windows-1251': ['cp1251', 0.3],
  Shift_JIS: ['cp932', 0.4],
  'EUC-KR': ['cp949', 0.4],
  Big5: ['big5hkscs', 0.4],
  'EUC-JP': ['euc_jis_2004', 0.5],
  'windows-1250': ['cp1250', 0.3],
  'ISO-8859-2': ['iso8859-2', 0.3],
  'windows-1254': ['cp1254', 0.4],
  'windows-1256': ['cp1256', 0.6],
  'windows-874': ['cp874', 0.6],
  'windows-1255': ['cp1255', 0.6],
  'windows-1253': ['cp1253', 0.6],
  'ISO-8859-7': ['iso8859-7', 0.6],
  'KOI8-R': ['koi8-r', 0.6],
  'windows-1257': ['cp1257', 0.6],
  'ISO-8859-15': ['iso8859-15', 0.8],
  'KOI8-U': ['koi8-u', 1],
  IBM866: ['cp866', 1],
  'ISO-8859-5': ['iso8859-5', 1],
  'ISO-8859-6': ['iso8859-6', 1],
  'windows-1258': ['cp1258', 1],
  'x-mac-cyrillic': ['mac-cyrillic', 1],
  'ISO-8859-13': ['iso8859-13', 1.5],
  macintosh: ['mac-roman', 2],
};

/** Points of oddness for each high byte, up to which a label is believed without trying other charsets. */
const PLAUSIBLE = 0.02;

/** Fewer points are better. */
interface Candidate {
  charset: string;
  points: number;
}

let jschardet: typeof Jschardet | undefined;

/** The one label under which the sample looks like normal text, or null if there are none or several. */
export function plausibleLabel({ bytes, highBytes }: Sample, labels: string[]): string | null {
  const plausible = labels.filter((charset) => oddness(bytes, charset) <= PLAUSIBLE * highBytes);
  return plausible.length === 1 ? plausible[0]! : null;
}

/** The likeliest legacy charset. `labels` are those that the page declares, in order of precedence. */
export function detect(sample: Sample, labels: string[]): string {
  const candidates = candidatesOf(sample, labels).sort(byPoints);
  const modelPoints = MODELS.base + MODELS.perByte * sample.highBytes;
  const close = candidates.filter(({ points }) => points < candidates[0]!.points + modelPoints);
  if (close.length === 1) return close[0]!.charset;
  const bytes = validRuns(sample.bytes, close[0]!.charset);
  const [first, second] = [chardetFit(bytes), jschardetFit(bytes, close)];
  const fit = (charset: string): number =>
    CHARDET_SHARE * (first(charset) ?? second(charset)) + (1 - CHARDET_SHARE) * second(charset);
  const weighed = close.map(({ charset, points }) => ({ charset, points: points - modelPoints * fit(charset) }));
  return weighed.sort(byPoints)[0]!.charset;
}

const byPoints = (one: Candidate, other: Candidate): number => one.points - other.points;

function candidatesOf({ bytes, highBytes }: Sample, labels: string[]): Candidate[] {
  const read = (charset: string): Candidate => ({ charset, points: oddness(bytes, charset) });
  const declared = labels.map(read);
  // Unusual text scores badly in every charset, so another charset competes only with under half a label's points.
  const bar = Math.min(...declared.map(({ points }) => points)) / 2;
  const rivals = Object.keys(DETECTABLE)
    .filter((charset) => !labels.includes(charset))
    .map(read)
    .filter(({ points }) => points < bar);
  const labelPoints = LABEL.base + LABEL.perByte * highBytes;
  return [
    ...declared.map(({ charset, points }) => ({ charset, points: points - labelPoints * trustIn(charset, labels) })),
    ...rivals.map(({ charset, points }) => ({ charset, points: points + DETECTABLE[charset]![1] })),
  ];
}

/** A Latin-1 label counts for less, because it is the default of many servers and editors. */
function trustIn(label: string, labels: string[]): number {
  if (label === LATIN_1) return labels.length === 1 ? 0.3 : 0.9;
  return label === labels[0] ? 1 : 0.95;
}

const family = (charset: string | null): string | null => (charset === 'gb18030' ? 'GBK' : charset);

/** From 0 to 1, or undefined where chardet has no opinion. */
function chardetFit(bytes: Buffer): (charset: string) => number | undefined {
  const matches = chardet.analyse(bytes);
  return (charset) => {
    const match = matches.find(({ name }) => family(charsetOfLabel(name)) === family(charset));
    return match && match.confidence / (matches[0]!.confidence || 1);
  };
}

/** From 0 to 1 for each candidate. A charset that jschardet has no opinion of loses nothing. */
function jschardetFit(bytes: Buffer, candidates: Candidate[]): (charset: string) => number {
  jschardet ??= createRequire(import.meta.url)('jschardet') as typeof Jschardet;
  const modelOf = (charset: string): string | undefined => DETECTABLE[family(charset) ?? '']?.[0];
  const results = jschardet.chardet.detectAll(bytes, {
    // It prints a warning when nothing fits and its own default was left out.
    includeEncodings: ['cp1252', ...candidates.flatMap(({ charset }) => modelOf(charset) ?? [])],
    ignoreThreshold: true,
    compatNames: false,
    preferSuperset: false,
  });
  return (charset) => {
    const result = results.find(({ encoding }) => encoding === modelOf(charset));
    return result ? result.confidence / (results[0]!.confidence || 1) : 1;
  };
}

/** Drops the runs that are invalid in the leading charset, since one bad byte makes a detector rule a charset out. */
function validRuns(bytes: Buffer, favourite: string): Buffer {
  const texts = decode(bytes, favourite).split('\n');
  const runs = bytes
    .toString('latin1')
    .split('\n')
    .filter((run, index) => run && !texts[index]?.includes('\ufffd'));
  return runs.length > 0 ? Buffer.from(runs.join(' '), 'latin1') : bytes;
}
