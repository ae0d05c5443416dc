// Documents for this package's tests.
import { DEFAULT_SETTINGS, type Capture } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { PageDocument } from './document.ts';

export function documentOf(text: string, type = 'text/html'): PageDocument {
  const headers = [['Content-Type', `${type}; charset=utf-8`]];
  const capture = { url: 'https://site.example/guide/page', headers, body: Buffer.from(text) };
  return PageDocument.unconverted(new Body(capture as unknown as Capture, DEFAULT_SETTINGS));
}
