import type { HookFacts } from '@crawlfleet/model';
import type { PageDocument } from '../document.ts';
import { fillForm } from '../forms/fill-form.ts';
import type { PluginPage } from './plugin.ts';

export function pluginPageOf(document: PageDocument, { depth, userData = {} }: HookFacts): PluginPage {
  const { body } = document;
  const { capture } = body;
  const headers = new Map<string, string>();
  for (const [sent, value] of capture.headers) {
    const name = sent.toLowerCase();
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  return {
    url: capture.url,
    method: capture.method ?? 'GET',
    status: capture.status,
    headers: Object.fromEntries(headers),
    contentType: body.mediaType,
    depth,
    userData: userData as PluginPage['userData'],
    form: (selector, values, options) => fillForm(document, selector, values, options),
    body: body.bytes,
    get text() {
      return body.text;
    },
    get $() {
      return document.$;
    },
    json<Value>() {
      try {
        return JSON.parse(body.text) as Value;
      } catch (error) {
        throw body.truncated ? new Error('The body was cut at --max-size, so it is not whole JSON') : error;
      }
    },
  };
}
