// Dates as ISO 8601. `Date.parse` is not used: it guesses, and reads a time with no offset in this machine's zone.

const LANGUAGES = ['en', 'de', 'es', 'fr', 'it', 'nl', 'pl', 'pt', 'ru', 'sv', 'tr'];
let months: Map<string, number> | undefined;

function monthOf(word: string): number | undefined {
  months ??= new Map([
    ['sept', 9],
    ...LANGUAGES.flatMap((language) =>
      (['long', 'short'] as const).flatMap((month) => {
        const format = new Intl.DateTimeFormat(language, { day: 'numeric', month, timeZone: 'UTC' });
        return Array.from({ length: 12 }, (_, index): [string, number] => {
          const name = format.formatToParts(Date.UTC(2000, index)).find(({ type }) => type === 'month')!.value;
          return [name.toLowerCase().replace('.', ''), index + 1];
        });
      }),
    ),
  ]);
  return months.get(word.toLowerCase());
}

const pad = (number: number | string): string => String(number).padStart(2, '0');

function dayOf(year: number, month: number | undefined, day: number): string | undefined {
  if (month === undefined || year < 1000 || year > 2200) return undefined;
  const date = `${year}-${pad(month)}-${pad(day)}`;
  // The start of Unix time stands for "not set".
  const isReal = new Date(Date.UTC(year, month - 1, day)).toISOString().startsWith(date);
  return isReal && date !== '1970-01-01' && date !== '1969-12-31' ? date : undefined;
}

const TIME =
  /^[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?(?:(Z|UTC|GMT(?![+-]))|(?:GMT)?([+-][01]\d):?([0-5]\d)?)?/;

/** What follows a date. The offset is kept as it is written, so that the day stays the page's own. */
function timeOf(rest: string): string {
  const [found, hour, minute, second = '00', utc, hours, minutes = '00'] = TIME.exec(rest) ?? [];
  if (found === undefined || /^ ?[ap]\.?m\b/i.test(rest.slice(found.length))) return '';
  return `T${hour}:${minute}:${second}${utc ? 'Z' : hours ? `${hours}:${minutes}` : ''}`;
}

const DATE = new RegExp(
  [
    String.raw`(?<!\d)(?<y1>\d{4}) ?[-/.年년] ?(?<m1>\d\d?) ?[-/.月월] ?(?<d1>\d\d?)(?!\d)`,
    String.raw`(?<!\d)(?<d2>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?(?<m2>\p{L}{3,12})\.?,?[ -](?:de )?(?<y2>\d{4})(?!\d)`,
    String.raw`(?<!\p{L})(?<m3>\p{L}{3,12})\.? (?<d3>\d\d?)(?:st|nd|rd|th)?(?:, ?| )(?<y3>\d{4})(?!\d)`,
    String.raw`(?<![\d.])(?<first>\d\d?)(?<mark>[-/.])(?<second>\d\d?)\k<mark>(?<y4>\d{4})(?!\d)`,
  ].join('|'),
  'gu',
);

export interface FoundDate {
  date: string;
  /** Where it begins in the text. */
  index: number;
}

/** `03/04/2020` may be in March or in April, and is passed over. */
export function* datesIn(text: string): Iterable<FoundDate> {
  for (const { groups = {}, index, 0: found } of text.matchAll(DATE)) {
    const { y1, m1, d1, y2, m2, d2, y3, m3, d3, y4, mark } = groups;
    const [first, second] = [Number(groups['first']), Number(groups['second'])];
    let day: string | undefined;
    if (y1) day = dayOf(Number(y1), Number(m1), Number(d1));
    else if (!y4) day = dayOf(Number(y2 ?? y3), monthOf(m2 ?? m3 ?? ''), Number(d2 ?? d3));
    else if (second > 12) day = dayOf(Number(y4), first, second);
    else if (first > 12 || first === second || mark === '.') day = dayOf(Number(y4), second, first);
    if (day) yield { date: day + timeOf(text.slice(index + found.length, index + found.length + 40)), index };
  }
}

/** Of a field that is meant to hold a date. */
export function parseDate(value: string): string | undefined {
  const text = value
    .trim()
    .slice(0, 100)
    .replace(/^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|T)/, '$1-$2-$3');
  if (/^(?:19|20)\d\d-(?:0[1-9]|1[0-2])$/.test(text)) return text;
  const [first] = datesIn(text);
  return first?.date;
}
