// "3 hours ago", which changes while the page does not. The phrases come from Node's own locale data.
const LOCALES = `ar bg cs da de el en es fi fr he hi hu id it ja ko nb nl pl pt pt-PT ro ru sk sv th tr uk vi zh
  zh-TW`.split(/\s+/);
const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'year'] as const;
/** One of each plural form. */
const COUNTS = [1, 2, 3, 5, 11, 21];

const ABOUT = 'about|over|almost|less than|etwa|environ|cerca de|circa|ongeveer|около|约|約';
const IN_WORDS = `an?|one|two|three|a few|several|eine[mr]|wenigen|ein paar|une?|quelques|un[ao]s?|uma?|alguns|een|ett|en`;
/** A larger number is history: "200 years ago". */
const COUNT = `(?:(?:${ABOUT}) ?)?(?:(?<![\\d.,])\\d{1,2}(?!\\d)|(?:${IN_WORDS})(?= ))`;
const OTHERS = [
  `${COUNT} ?(?:[smhdwy]|mo|secs?|mins?|hrs?|wks?|yrs?|moments?) ago`,
  "just now|moments ago|gerade eben|soeben|à l[’']instant|ahora mismo|только что|刚刚|たった今",
  '(?:минуту|час|день|неделю|месяц|год) назад',
];
/** The larger unit of "1 hour, 5 minutes ago". */
const LEADING = '(?:\\d{1,2} (?:year|month|week|day|hour|minute)s?,? (?:and )?)?';
/** Other scripts have no spaces between words. */
const LETTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]';

const literal = (text: string): string =>
  text
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/\s/g, ' ');
const anyOf = (texts: Iterable<string>): string => `(?:${[...texts].sort((a, b) => b.length - a.length).join('|')})`;

function buildPattern(): RegExp {
  const words = new Set<string>();
  const endsByStart = new Map<string, Set<string>>();
  for (const locale of LOCALES) {
    const inWords = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
    words.add(literal(inWords.format(-1, 'day')));
    for (const style of ['long', 'short'] as const) {
      const format = new Intl.RelativeTimeFormat(`${locale}-u-nu-latn`, { style });
      for (const phrase of UNITS.flatMap((unit) => COUNTS.map((count) => format.format(-count, unit)))) {
        const [start = '', end] = phrase.split(/\d+/).map(literal);
        if (end === undefined) words.add(start);
        else endsByStart.set(start, (endsByStart.get(start) ?? new Set<string>()).add(end.replace(/\\\.$/, '\\.?')));
      }
    }
  }
  const counted = Array.from(endsByStart, ([start, ends]) => `${start && `${start} ?`}${COUNT} ?${anyOf(ends)}`);
  const phrases = [...counted, ...OTHERS, anyOf(words)].join('|');
  return new RegExp(`(?<!${LETTER})${LEADING}(?:${phrases})(?!${LETTER})`, 'giu');
}

let pattern: RegExp | undefined;

/** Only the past: "in 3 days" may be a delivery time. The text's spaces must be single and plain. */
export const maskRelativeTimes = (text: string): string => text.replace((pattern ??= buildPattern()), '#');
