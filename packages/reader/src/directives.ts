// What headers and meta tags tell a crawler.
import { headerValues, productTokenOf, type Capture, type Header, type Settings } from '@crawlfleet/model';
import { hostOf } from '@crawlfleet/url';

/** Rules that take a value. Any other word before a colon names a crawler. */
const RULES_WITH_VALUES = /^(?:max-[a-z-]+|unavailable_after)$/;

const REFRESH_DELAY = /^[\t\n\f\r ]*[\d.]+(?=[;,\t\n\f\r ])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*/;
const REFRESH_URL_LABEL = /^url[\t\n\f\r ]*=[\t\n\f\r ]*/i;

export interface RobotsRules {
  noindex: boolean;
  nofollow: boolean;
}

/** X-Robots-Tag and robots meta tags add up: the strictest wins. */
export function robotsRules(
  { url, headers }: Capture,
  settings: Pick<Settings, 'userAgent' | 'ignoreRobots'>,
  metaContents: string[] = [],
): RobotsRules {
  const productToken = productTokenOf(settings);
  const words = [...headerValues(headers, 'x-robots-tag'), ...metaContents].flatMap((list) =>
    wordsFor(productToken, list),
  );
  const none = words.includes('none');
  const nofollow = (none || words.includes('nofollow')) && !settings.ignoreRobots.includes(hostOf(url));
  return { noindex: none || words.includes('noindex'), nofollow };
}

/** In `otherbot: noindex, nofollow`, the name governs the rest of the list. */
function wordsFor(productToken: string, list: string): string[] {
  let applies = true;
  return list
    .toLowerCase()
    .split(/[,;]/)
    .flatMap((item) => {
      const [, label, rest = item] = /^\s*(\d*[a-z*_][\w*-]*)\s*:(.*)/s.exec(item) ?? [];
      if (label !== undefined && label !== productToken && RULES_WITH_VALUES.test(label)) return [];
      if (label !== undefined) applies = label === '*' || label === 'robots' || label === productToken;
      return applies && !rest.includes(':') ? rest.split(/\s+/) : [];
    });
}

/** HTML 4.2.5.3, the shared declarative refresh steps. Null when the page only reloads itself. */
export function refreshTarget(content: string): string | null {
  const delay = REFRESH_DELAY.exec(content);
  if (!delay) return null;
  const target = content.slice(delay[0].length).replace(REFRESH_URL_LABEL, '');
  const quote = target[0];
  return (quote === '"' || quote === "'" ? target.split(quote, 2)[1] : target) || null;
}

export function refreshFromHeaders(headers: Header[]): string | null {
  const [value] = headerValues(headers, 'refresh');
  return value === undefined ? null : refreshTarget(escapeHighBytes(value));
}

/** Raw bytes in a header go back to the server as the same bytes, whatever their charset. */
export function escapeHighBytes(value: string): string {
  return value.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
}
