import { mediaTypeOf, type Capture, type SettingsAffecting } from '@crawlfleet/model';
import { decodeText, openBody } from '@crawlfleet/reader';
import { load, type CheerioAPI } from 'cheerio/slim';
import { loadDocument } from '../fields/tree.ts';
import type { PluginPage } from './plugin.ts';

export interface OpenedPage {
  page: PluginPage;
  charset: string;
  isHtml: boolean;
}

export function openPluginPage(capture: Capture, depth: number, settings: SettingsAffecting<'reading'>): OpenedPage {
  const { bytes, truncated, charset, syntax } = openBody(capture, settings);
  const headers = new Map<string, string>();
  for (const [sent, value] of capture.headers) {
    const name = sent.toLowerCase();
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  const contentType = mediaTypeOf(capture.headers).essence;
  let text: string | undefined;
  let document: CheerioAPI | undefined;
  const page: PluginPage = {
    url: capture.url,
    status: capture.status,
    headers: Object.fromEntries(headers),
    contentType,
    depth,
    body: bytes,
    get text() {
      return (text ??= capture.dom ?? decodeText(bytes, charset));
    },
    get $() {
      const isXml = syntax === null && /[/+]xml$/.test(contentType ?? '');
      const isXhtml = syntax === 'xhtml' && capture.dom === undefined;
      return (document ??= isXml ? load(page.text, { xml: true }) : loadDocument(page.text, isXhtml));
    },
    json<Value>() {
      try {
        return JSON.parse(page.text) as Value;
      } catch (error) {
        throw truncated ? new Error('The body was cut at --max-size, so it is not whole JSON') : error;
      }
    },
  };
  return { page, charset, isHtml: syntax !== null };
}
