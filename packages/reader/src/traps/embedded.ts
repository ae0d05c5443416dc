// What a page holds besides its text and links, and may be all that parts it from another.
import type { Markup } from '../markup/markup.ts';
import { LESS_THAN, Tokenizer } from '../markup/tokenizer.ts';

export interface Embedded {
  /** Unresolved references to images, video, sound and objects. */
  media: string[];
  formValues: string[];
  /** JSON, from scripts and attributes. */
  data: string[];
}

const MEDIA_ELEMENTS = new Set(['img', 'video', 'audio', 'source', 'track', 'embed', 'object']);
const MEDIA_ATTRIBUTES = ['src', 'data-src', 'srcset', 'data-srcset', 'poster', 'data'];
const FORM_ELEMENTS = new Set(['input', 'option', 'button', 'param']);
const RAW_TEXT_ELEMENTS = new Set(['style', 'textarea', 'title']);
const MEDIA_PROPERTY = /^og:(?:image|video|audio)/;
const BACKGROUND = /url\(\s*['"]?([^'"()]+)/;

/** Fields and keys that are new with each request. */
const VOLATILE_NAME =
  /token|nonce|[cx]srf|captcha|sess(?:ion)?_?id|^sid$|viewstate|eventvalidation|form_?(?:key|build_id)|(?:request|trace|correlation)[_-]?id|timestamp|(?:server|queue|application|render)_?time|^now$/i;
const JSON_MEMBER = /([\w-]{1,64})\\?["']?\s?:\s?(?:\\?"[^"]*"|'[^']*'|[\d.]+)/g;
/** Other scripts are code, in which proxies and monitors put an ID for each request. */
const HOLDS_DATA = /[{,]\s*\\?"[\w@$-]+\\?"\s*:|^\s*(?:(?:var|let|const)\s+)?[\w.$]+\s*=\s*[[{]|JSON\.parse\(/;
const JSON_ATTRIBUTE = /=\s*(?:'([[{][^']*)'|"([[{][^"]*)")/g;

export function readEmbedded(markup: Markup): Embedded {
  const found: Embedded = { media: [], formValues: [], data: [] };
  const tag = new Tokenizer(markup.bytes);
  const attribute = (name: string): string => markup.value(tag.attribute(name) ?? '');
  for (let at; (at = tag.find(LESS_THAN, tag.position)) < markup.bytes.length;) {
    if (tag.read(at, markup.isXml) !== 'start') continue;
    const name = tag.tagName();
    const attributes = markup.bytes.toString('latin1', tag.end, tag.position);
    for (const [, single, double] of attributes.matchAll(JSON_ATTRIBUTE))
      found.data.push(markup.value(single ?? double ?? ''));
    if (attributes.includes('url(')) found.media.push(BACKGROUND.exec(attribute('style'))?.[1] ?? '');

    if (MEDIA_ELEMENTS.has(name)) found.media.push(...MEDIA_ATTRIBUTES.map(attribute));
    else if (name === 'meta' && MEDIA_PROPERTY.test(attribute('property'))) found.media.push(attribute('content'));
    else if (FORM_ELEMENTS.has(name) && !VOLATILE_NAME.test(attribute('name'))) {
      const isChosen = (tag.attribute('selected') ?? tag.attribute('checked')) !== null;
      found.formValues.push(attribute('value'), isChosen ? 'chosen' : '');
    } else if (tag.selfClosing && markup.isXml) continue;
    else if (RAW_TEXT_ELEMENTS.has(name)) tag.position = tag.rawTextEnd(name, markup.isXml);
    else if (name === 'script') {
      const end = tag.scriptEnd();
      const script = markup.literal(tag.position, end);
      if (/json/i.test(attribute('type')) || HOLDS_DATA.test(script)) found.data.push(script);
      tag.position = end;
    }
  }
  return {
    media: found.media.filter(Boolean),
    formValues: found.formValues.filter(Boolean),
    data: found.data.map(withoutVolatileMembers),
  };
}

const withoutVolatileMembers = (json: string): string =>
  json.replace(JSON_MEMBER, (member, key: string) => (VOLATILE_NAME.test(key) ? '' : member));
