// What a URL says about the page behind it.
import { unescape } from 'node:querystring';
import { doublesSegments, looksRandom, withoutSessionId } from '@crawlfleet/url';

const CALENDAR_WORD = /[/?&_-](?:cal|[ck]alend[a-z]*|agenda|date|day|week|month|year)(?![a-z])/i;
const DATE = /(?<!\d)(?:19|2\d)\d\d[-/](?:0?[1-9]|1[0-2])(?!\d)/;
const VISIT_PARAMETER =
  /(?<=[?&;](?:[a-z_]{0,12}(?:sess(?:ion)?|visit(?:or)?)[_-]?(?:id)?|sid|vid|cftoken)=)[^&;/?]+/gi;

const afterHost = (url: string): string => url.slice(url.indexOf('/', 'https://'.length));

export function isCalendarUrl(url: string): boolean {
  const target = afterHost(url);
  return CALENDAR_WORD.test(target) || DATE.test(target);
}

export const withoutVisitId = (url: string): string => withoutSessionId(url).replace(VISIT_PARAMETER, '');

/** The values of parameters such as `sid` and `PHPSESSID`. A short number there may as well name a story. */
export function visitIdsOf(url: string): string[] {
  return (url.match(VISIT_PARAMETER) ?? []).filter((value) => value.length >= 12 || looksRandom(value));
}

/** The path and query as a page might print them. */
export const echoOf = (url: string): string => unescape(afterHost(url));

export const pathOf = (url: string): string => afterHost(withoutQuery(url));

function withoutQuery(url: string): string {
  const mark = url.indexOf('?');
  return mark === -1 ? url : url.slice(0, mark);
}

/** Whether a page such as `/news/` links to `/news/news/`, as one does that is served for any path. */
export function linksIntoItself(url: string, links: string[]): boolean {
  const own = withoutQuery(url);
  const nests = links.some((link) => link.length > own.length && doublesSegments(own, withoutQuery(link)));
  // The month /2031/03/ has the day /2031/03/03/.
  return nests && !DATE.test(own);
}

/** Whether a value is the page's own address, escaped or in Base64, as a link or form passes it on to return to. */
export function isReturnAddress(value: string, url: string): boolean {
  const target = afterHost(url);
  if (value.length < target.length || target === '/') return false;
  const text = unescape(value);
  return [value, text, Buffer.from(text, 'base64').toString('latin1')].some((each) => each.endsWith(target));
}
