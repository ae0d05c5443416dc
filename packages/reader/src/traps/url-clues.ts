// What a URL says about the page behind it.
import { unescape } from 'node:querystring';
import { looksRandom } from '@crawlfleet/url';

const CALENDAR_WORD = /[/?&_-](?:cal|[ck]alend[a-z]*|agenda|date|day|week|month|year)(?![a-z])/i;
const DATE = /(?<!\d)(?:19|2\d)\d\d[-/](?:0?[1-9]|1[0-2])(?!\d)/;
const VISIT_PARAMETER =
  /(?<=[?&;](?:[a-z_]{0,12}(?:sess(?:ion)?|visit(?:or)?)[_-]?(?:id)?|sid|vid|cftoken)=)[^&;/?]+/gi;

const afterHost = (url: string): string => url.slice(url.indexOf('/', 'https://'.length));

export function isCalendarUrl(url: string): boolean {
  const target = afterHost(url);
  return CALENDAR_WORD.test(target) || DATE.test(target);
}

export const withoutVisitId = (url: string): string => url.replace(VISIT_PARAMETER, '');

/** The values of parameters such as `sid` and `PHPSESSID`. A short number there may as well name a story. */
export function visitIdsOf(url: string): string[] {
  return (url.match(VISIT_PARAMETER) ?? []).filter((value) => value.length >= 12 || looksRandom(value));
}

/** The path and query as a page might print them. */
export const echoOf = (url: string): string => unescape(afterHost(url));
