// Pages that a site serves in place of the one that was asked for.
import { challengeBy, headerValues, type Capture, type ParsedPage } from '@crawlfleet/model';
import { refreshTarget } from './directives.ts';

/** Such a page is small, and has next to no links. */
const MAX_BYTES = 64 * 1024;
const MAX_LINKS = 10;
/** A larger page with a call to `reload` is likely to make it only on some event. */
const MAX_SCRIPTED_BYTES = 1024;
/** A page that reloads later than this is meant to be read meanwhile. */
const MAX_WAIT_SECONDS = 10;

// Services that challenge with status 200 and no header. Each sign is a tag, which an article about it would escape.
const CHALLENGES: [service: string, sign: RegExp][] = [
  ['Anubis', /<script id="anubis_challenge"/],
  ['Imperva', /<iframe [^<>]*src="\/_Incapsula_Resource\?/],
  ['Akamai', /<div id="sec-if-cpt-container"/],
];

const META_REFRESH =
  /<meta\s(?=[^<>]*http-equiv\s*=\s*["']?refresh)[^<>]*?content\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))/i;
const SCRIPT_RELOAD = /<script[^<>]*>[^<]*\blocation\.reload\(/i;

type Signs = Pick<ParsedPage, 'challenge' | 'reloads'>;

export function interstitialSigns(capture: Capture, bytes: Uint8Array, links: string[]): Signs {
  if (bytes.length > MAX_BYTES || links.length > MAX_LINKS) return {};
  const html = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
  const [service] = CHALLENGES.find(([, sign]) => sign.test(html)) ?? [];
  if (service) return { challenge: challengeBy(service) };
  if (headerValues(capture.headers, 'set-cookie').length === 0) return {};
  const refreshes = [...headerValues(capture.headers, 'refresh'), META_REFRESH.exec(html)?.slice(1).join('') ?? ''];
  const reloads =
    refreshes.some((refresh) => isReload(refresh, capture.url)) ||
    (html.length <= MAX_SCRIPTED_BYTES && SCRIPT_RELOAD.test(html));
  return reloads ? { reloads } : {};
}

function isReload(refresh: string, url: string): boolean {
  if (!(Number.parseFloat(refresh) <= MAX_WAIT_SECONDS)) return false;
  const target = refreshTarget(refresh.replaceAll('&amp;', '&')) ?? '';
  return URL.parse(target, url)?.href.split('#', 1)[0] === url;
}
