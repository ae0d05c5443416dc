/** A header's name and value as sent. Each character stands for one byte (Latin-1). */
export type Header = [name: string, value: string];

/** Something that was made of a response, and is stored with it. */
export interface Attachment {
  /** Its media type. */
  type: string;
  bytes: Uint8Array;
}

export const SCREENSHOT_TYPE = 'image/jpeg';

/** One request and its response, as they crossed the wire. */
export interface Capture {
  url: string;
  /** ISO 8601. */
  fetchedAt: string;
  address: string | null;
  /** Unless it is GET. */
  method?: string;
  requestBody?: Uint8Array;
  /** Without credentials. */
  requestHeaders: Header[];
  httpVersion: string;
  status: number;
  statusText: string;
  headers: Header[];
  /** Without chunk framing, still in its content coding. */
  body: Uint8Array;
  /** The body was cut: at a limit on its size, unless `cutBy` says otherwise. */
  truncated: boolean;
  /** In the words of `WARC-Truncated`. Only the body of a redirect or an error is kept when it stalls or breaks off. */
  cutBy?: 'time' | 'disconnect';
  /** The page's markup once a browser has run its scripts. All else is the plain response's. */
  dom?: string;
  /** The URLs that the page asked for by GET while it was rendered. Only with `dom`. */
  requested?: string[];
  attachments?: Attachment[];
}

/** Where a capture lies within its segment. */
export interface Span {
  offset: number;
  length: number;
}

/** Whether a request may be sent twice: it asks the server to change nothing (RFC 9110 §9.2.1). */
export function isSafeMethod(method = 'GET'): boolean {
  return method === 'GET' || method === 'HEAD' || method === 'OPTIONS';
}

export function headerValues(headers: Header[], lowerCaseName: string): string[] {
  const values: string[] = [];
  for (const [name, value] of headers) {
    if (name.length === lowerCaseName.length && name.toLowerCase() === lowerCaseName) values.push(value);
  }
  return values;
}

export interface SegmentKey {
  location: string;
  key: string;
}
