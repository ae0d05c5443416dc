import { looksRandom } from './url-pattern.ts';
import { originOf } from './url.ts';

/** Names that servers keep for their sessions, and that never name a page. */
const NAMES = 'jsessionid|phpsessid|aspsessionid[a-z]{8}|cfid|cftoken|oscsid|zenid|cgisessid';
const PARAMETER = new RegExp(`[?&;](?:amp;)?(?:${NAMES})=[^&;/?#]*`, 'gi');
/** ASP.NET without cookies: `/(S(lit3py55t21z5v55vlm25s55))/page`. */
const FOLDER = /\/\((?:[A-Z]\([\w-]+\))*S\([a-z\d]{24}\)(?:[A-Z]\([\w-]+\))*\)(?=\/)/;
/** These may as well name a story, or a session of a conference. */
const AMBIGUOUS = /[?&;](?:s|sid|sess(?:ion)?(?:[_-]?id)?)=([\w-]{16,})(?=[&;#]|$)/i;
const MIN_PATHS = 3;

/** A URL in its normal form, without the session IDs that are known by their names. */
export function withoutSessionId(url: string): string {
  const rest = url.includes('/(') ? url.replace(FOLDER, '') : url;
  if (!rest.includes('=')) return rest;
  return (rest.match(PARAMETER) ?? []).reduce(withoutParameter, rest);
}

/** What takes session IDs out of one page's URLs. Its links may reveal one under an ambiguous name. */
export function sessionIdRemover(links: string[], pageUrl: string): (url: string) => string {
  const pair = ambiguousSessionId(links, pageUrl);
  if (pair === null) return withoutSessionId;
  return (url) => {
    const parameter = AMBIGUOUS.exec(url)?.[0];
    return withoutSessionId(parameter?.slice(1) === pair ? withoutParameter(url, parameter) : url);
  };
}

/** `sid=…` is a session's if a page adds the same value to several links, that to itself or the home page among them. */
function ambiguousSessionId(links: string[], pageUrl: string): string | null {
  const matches = links
    .filter((link) => link.includes('='))
    .flatMap((link) => {
      const match = AMBIGUOUS.exec(link);
      return match ? { pair: match[0].slice(1), value: match[1]!, bare: withoutParameter(link, match[0]) } : [];
    });
  const [first] = matches;
  if (!first || !looksRandom(first.value) || matches.some(({ pair }) => pair !== first.pair)) return null;
  const paths = new Set(matches.map(({ bare }) => bare.split('?', 1)[0]));
  const own = [pageUrl, `${originOf(pageUrl)}/`];
  return paths.size >= MIN_PATHS && matches.some(({ bare }) => own.includes(bare)) ? first.pair : null;
}

/** `parameter` includes the separator before it. */
function withoutParameter(url: string, parameter: string): string {
  const found = url.indexOf(parameter.slice(1));
  if (found < 0) return url;
  const [before, after] = [url.slice(0, found - 1), url.slice(found - 1 + parameter.length)];
  return url[found - 1] === '?' ? before + after.replace(/^[&;]/, '?') : before + after;
}
