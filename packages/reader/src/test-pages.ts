// Captures for this package's tests.
import {
  DEFAULT_SETTINGS,
  type Capture,
  type Header,
  type ParsedPage,
  type Settings,
  type UrlKind,
} from '@crawlfleet/model';
import { Body } from './body.ts';
import { readPage } from './read-page.ts';

export const ORIGIN = 'http://example.org';

interface Served {
  path?: string;
  /** Null sends no Content-Type. */
  type?: string | null;
  headers?: Header[];
  truncated?: boolean;
  dom?: string;
  requested?: string[];
}

export function captureOf(body: string | Uint8Array, served: Served = {}): Capture {
  const { path = '/dir/page', type = 'text/html; charset=utf-8', headers = [], truncated = false } = served;
  return {
    url: ORIGIN + path,
    fetchedAt: '2030-01-01T00:00:00.000Z',
    address: null,
    requestHeaders: [],
    httpVersion: '1.1',
    status: 200,
    statusText: 'OK',
    headers: type === null ? headers : [['Content-Type', type], ...headers],
    body: Buffer.from(body),
    truncated,
    dom: served.dom,
    requested: served.requested,
  };
}

export async function read(
  body: string | Uint8Array,
  options: Served & Partial<Settings> & { kind?: UrlKind } = {},
): Promise<ParsedPage> {
  const settings = { ...DEFAULT_SETTINGS, ...options };
  return readPage(new Body(captureOf(body, options), settings), options.kind ?? 'page', settings);
}

export const pathsOf = (urls: string[]): string[] => urls.map((url) => url.replace(ORIGIN, ''));
