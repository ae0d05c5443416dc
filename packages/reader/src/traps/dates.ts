// Takes dates out of lower-case text, and leaves every other number: prices and readings are content.

/** Besides English. Chinese, Japanese and Korean number their months. */
const LANGUAGES = 'ar cs da de el es fa fi fr he hi hu id it nb nl pl pt ro ru sv th tr uk vi'.split(' ');
const ENGLISH = (
  'january february march april may june july august september october november december ' +
  'jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday ' +
  'mon tue tues wed thu thur thurs fri sat sun'
).split(' ');

/** Stands for the name of a month or a weekday. */
const NAME = '\0';
const DAY = String.raw`\d\d?(?:st|nd|rd|th|er)?`;
const GAP = String.raw`(?:[ ,./-]| of | de ){0,3}`;
const NAMED_DATE = String.raw`(?:\d{4}${GAP})?(?:${DAY}${GAP})?${NAME}(?:${GAP}${DAY}\b)?(?:${GAP}\d{4}\b)?`;
const DATE = new RegExp(
  [
    String.raw`\b\d{1,4}([-/.])\d\d?\1\d{1,4}(?:t[\d:.]+z?)?\b`,
    String.raw`\b(?:\d{4}[-/]\d\d?|\d\d?/\d{4})\b`,
    String.raw`\b\d{1,4} ?[年月日년월일]|(?:星期|周|週)[一二三四五六日天]|.(?:曜日|요일)`,
    String.raw`\b(?:day|week|month|year) -?\d+(?:${GAP}\d{4})?\b`,
    String.raw`(?:\b|(?=${NAME}))${NAMED_DATE}`,
    // The clock, and the time that the page took to make.
    String.raw`\b\d\d?:\d\d:\d\d(?: ?[ap]m)?\b|\bin [\d.]{1,20} ?(?:ms|s|secs?|seconds)\b`,
  ].join('|'),
  'g',
);

const englishNames = new Set(ENGLISH);
let allNames: Set<string> | undefined;

/** Loading the names in other languages takes tens of milliseconds, so it waits for a page that needs them. */
export function withoutDates(text: string, inAnyLanguage: boolean): string {
  const names = inAnyLanguage ? (allNames ??= new Set([...ENGLISH, ...LANGUAGES.flatMap(namesIn)])) : englishNames;
  return text.replace(/[\p{L}\p{M}]+/gu, (word) => (names.has(word) ? NAME : word)).replace(DATE, ' ');
}

function namesIn(language: string): string[] {
  const dates = Array.from({ length: 12 }, (_, month) => new Date(2001, month, 15));
  // Many languages inflect a month's name after a day.
  const styles: Intl.DateTimeFormatOptions[] = [
    { month: 'long' },
    { weekday: 'long', day: 'numeric', month: 'long' },
    { weekday: 'short', day: 'numeric', month: 'short' },
  ];
  return styles
    .map((style) => new Intl.DateTimeFormat(language, style))
    .flatMap((format) => dates.flatMap((date) => format.formatToParts(date)))
    .filter(({ type }) => type === 'month' || type === 'weekday')
    .flatMap(({ value }) => value.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? []);
}

/** Takes out the grid of a month: three or more days in a row. */
export function withoutDayRuns(words: string[]): string[] {
  const days = words.map((word) => (/^\d\d?$/.test(word) && Number(word) <= 31 ? Number(word) : NaN));
  const follows = (at: number): boolean => days[at] === days[at - 1]! + 1 || (days[at] === 1 && days[at - 1]! >= 28);
  const isMiddle = (at: number): boolean => follows(at) && follows(at + 1);
  return words.filter((_, at) => !isMiddle(at - 1) && !isMiddle(at) && !isMiddle(at + 1));
}
