// What a server stamps around a page's content at each request: the time, how long it took, counters and ids.
import { looksRandom } from '@crawlfleet/url';

const WITH_SECONDS = /\d{1,2}:\d\d:\d\d(?:[.,]\d+)?(?: ?[ap]\.?m\b)?/gi;
const TIME = /\d{1,2}:\d\d(?: ?[ap]\.?m\b)?/gi;
/** A time beside one of these is a fact about the place. */
const TIMETABLE =
  /\b(?:open|clos|hours|until|till|from|daily|start|begin|ends?\b|depart|leav|arriv|next|last (?!updat|refresh|modif)|order|ouvert|ferm|horai|horar|abiert|cierr|apert|orari)|öffn|geschlossen|\bbis\b|\d ?(?:[ap]m ?)?(?:[-–—]|to) ?\d{1,2}[:.h]\d\d(?![:.]\d)|営業|营业/i;
const NAME = '\\p{L}{3,10}\\.?';
const DAY = '\\d{1,2}(?:st|nd|rd|th|\\.)?';
const DATE = new RegExp(
  `(?:(?<!\\p{L})${NAME},? )?(?:\\d{1,4}[-./年]\\d\\d?[-./月]\\d{1,4}|(?:${DAY} (?:de )?${NAME}|${NAME} ${DAY}),? (?:de )?\\d{4})`,
  'gu',
);
const ABOUT_THE_REQUEST =
  /\b(?:generated|served|rendered|server time|current time|today is|page (?:loaded|created))\b/i;
/** A line that tells the time has few other words, or one of these. */
const NOW = /\b(?:time|now|today|updated?|refreshed|modified|it is|utc|gmt)\b|©/i;
const SENTENCE = /(?:\p{Ll}{2,}[ #]+){2}\p{Ll}{2}/u;
const NOTICE = /cancel|delay|postpon|sold out/i;
const DURATION = /(?<![\d.,])\d+(?:[.,]\d+)? ?(?:ms|s|secs?|(?:milli)?seconds?)\b/gi;
const COUNTED = '(?:page ?)?(?:views?|visitors?|visits|hits|queries|(?:users?|guests?|members?|people) online)';
const COUNTER = new RegExp(
  `(?<![\\d.,])\\d[\\d.,]*k? ${COUNTED}\\b|(?<=^|[|·] )(?:\\d+ online|online: \\d+)(?=$| [|·])|\\b${COUNTED}(?: today| number| no\\.)?:? #?\\d[\\d.,]*`,
  'gi',
);
const COPYRIGHT = /(?:©|\(c\)|copyright) ?\d{4}(?: ?[-–] ?\d{4})?/gi;

const maskClock = (line: string): string => line.replace(DATE, '#').replace(WITH_SECONDS, '#').replace(TIME, '#');

/** In the content, only a line that says it is about the request has a stamp. */
export function maskRequestStamp(line: string): string {
  const isStamp =
    line.length < 100 && /^\W*(?:(?:this )?page (?:was )?)?(?:generated|rendered)\b|^server time/i.test(line);
  return isStamp ? maskClock(line).replace(DURATION, '#') : line;
}

/** In the page's header or footer, a date alone is today's, and a time alone is now. */
function isClock(line: string, isInMargin: boolean): boolean {
  if (line.search(WITH_SECONDS) >= 0 || ABOUT_THE_REQUEST.test(line)) return true;
  if (!isInMargin) return false;
  if (line.match(TIME)?.length !== 1) return line.replace(DATE, '').trim() === '';
  return !NOTICE.test(line) && (NOW.test(line) || !SENTENCE.test(maskClock(line)));
}

/** For a line outside the content. Prices, opening hours and the dates of notices stay. */
export function maskStamps(line: string, isInMargin: boolean): string {
  if (!/\d/.test(line)) return line;
  const rest = isClock(line, isInMargin) && !TIMETABLE.test(line) ? maskClock(line) : line.replace(WITH_SECONDS, '#');
  return rest
    .replace(DURATION, '#')
    .replace(COUNTER, '#')
    .replace(COPYRIGHT, '#')
    .replace(/[\w-]{6,}/g, (word) => (/[a-z]/i.test(word) && /\d/.test(word) && looksRandom(word) ? '#' : word));
}
