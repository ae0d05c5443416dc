import { readableUrl } from './readable-url.ts';
import { originOf } from './url.ts';

/** Patterns are keys in the database, and are shown on one line. */
const MAX_PATTERN_LENGTH = 500;

const MONTH =
  /^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)$/i;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const ESCAPE_OR_WORD = /%[\dA-F]{2}|[a-zA-Z\d]+/g;
const RUN_OF_MASKS = /(?:(?<=\/)-)?\*(?:[-_.,:]?\*)*/g;

/** What URLs of one kind share: `example.org/cal/*?view=*`. Numbers, dates, ids and query values become `*`. */
export function urlPattern(normalUrl: string): string {
  const pathStart = normalUrl.indexOf('/', 'https://'.length);
  const mark = normalUrl.indexOf('?');
  const path = maskPath(normalUrl.slice(pathStart, mark === -1 ? undefined : mark));
  const query = mark === -1 ? '' : `?${maskQuery(normalUrl.slice(mark + 1))}`;
  const pattern = readableUrl(originOf(normalUrl) + (path + query).slice(0, MAX_PATTERN_LENGTH));
  return pattern.slice(pattern.indexOf('/') + 2);
}

/** Stands for the pages that a site gives for any path, whose URLs share nothing else: `example.org/**`. */
export function catchAllPattern(normalUrl: string): string {
  return `${urlPattern(`${originOf(normalUrl)}/`)}**`;
}

/** Stands for the URLs that name a list's filters in another order than one that is known. */
export function reorderedPattern(normalUrl: string): string {
  return `${catchAllPattern(normalUrl)} (filters in another order)`;
}

/** Whether letters and digits look randomly generated: `9f86d081` and `k3j9x2`, but not `page12` or `mp3player`. */
export function looksRandom(word: string): boolean {
  if (word.length < 6) return false;
  if (word.length >= 8 && /^\d*[a-f][\da-f]*$/i.test(word)) return true;
  const changes = word.match(/\d(?=[a-zA-Z])|[a-zA-Z](?=\d)|[a-z](?=[A-Z])/g)?.length ?? 0;
  return changes >= Math.max(3, word.length / 4) || (word.length >= 16 && /\d/.test(word));
}

function maskPath(path: string): string {
  return path
    .replace(/(;[^/;=]*=)[^/;]*/g, '$1*')
    .replace(/[\w-]{20,}/g, (run) => (isBase64(run) ? '*' : run.replace(UUID, '*')))
    .replace(ESCAPE_OR_WORD, maskWord)
    .replace(RUN_OF_MASKS, '*');
}

/** Base64 has dashes and underscores anywhere, so it cannot be masked word by word. */
const isBase64 = (run: string): boolean => (run.match(/[a-z\d][A-Z]/g)?.length ?? 0) >= run.length / 8;

function maskWord(word: string): string {
  if (word.startsWith('%')) return word;
  return MONTH.test(word) || looksRandom(word) ? '*' : word.replace(/\d+/g, '*');
}

/** Reordered or repeated parameters, and those behind a stray `amp;`, give the same pattern. */
function maskQuery(query: string): string {
  const masked = query
    .replace(/(?<=^|&)(?:amp(?:;|%3B))+/g, '')
    .split('&')
    .map((pair) => {
      const equals = pair.indexOf('=');
      return equals === -1 ? maskPath(pair) : `${maskPath(pair.slice(0, equals))}=*`;
    });
  return [...new Set(masked)].sort().join('&');
}
