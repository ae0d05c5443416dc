import { formatCount, type Header, type RequestDetails } from '@crawlfleet/model';
import { toRecord } from './record.ts';

const MAX_BYTES = { body: 1_000_000, headers: 16_000, userData: 64_000 };
const MAX_PRIORITY = 1_000_000;
const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const HEADER_NAME = /^[!#$%&'*+.^`|~\w-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** They frame the request, or name the crawler. */
const CRAWLERS_HEADER =
  /^(?:host|connection|keep-alive|te|trailer|upgrade|expect|transfer-encoding|content-length|accept-encoding|user-agent|sec-ch-.*|proxy-.*)$/i;

type Given = Record<string, unknown>;

/** What an object that `links` returned has beyond its URL. Throws if that cannot be sent. No message quotes a value. */
export function detailsOf(given: Given): RequestDetails {
  const content = contentOf(given);
  const method = methodOf(given['method'], content !== undefined);
  const headers = headersOf(given['headers']);
  if (content?.type && !headers.some(([name]) => name.toLowerCase() === 'content-type'))
    headers.push(['Content-Type', content.type]);
  const { userData, priority = 0 } = given;
  if (typeof priority !== 'number' || !(Math.abs(priority) <= MAX_PRIORITY))
    throw new Error(`its priority must be a number within ±${formatCount(MAX_PRIORITY)}`);

  const details: RequestDetails = {};
  if (method !== 'GET') details.method = method;
  if (headers.length > 0) details.headers = headers;
  if (content) details.body = within('body', Buffer.from(content.bytes)).toString('base64');
  if (priority !== 0) details.priority = priority;
  const data = jsonOf('userData', userData);
  if (data !== 'null' && data !== '{}')
    details.userData = JSON.parse(within('userData', data)) as typeof details.userData;
  return details;
}

function within<Value extends string | Buffer>(part: keyof typeof MAX_BYTES, value: Value): Value {
  const [size, limit] = [Buffer.byteLength(value), MAX_BYTES[part]];
  if (size <= limit) return value;
  throw new Error(`it is too large, with ${formatCount(size)} bytes of ${part}; the limit is ${formatCount(limit)}`);
}

function jsonOf(part: string, value: unknown): string {
  try {
    return value === undefined ? 'null' : JSON.stringify(toRecord(value));
  } catch (cause) {
    const fault = cause instanceof Error ? cause.message.replace(/^It returned /, '') : '';
    throw new Error(`its \`${part}\` is ${fault.startsWith('more') ? 'too large' : 'not JSON'}: ${fault}`, { cause });
  }
}

function methodOf(given: unknown, hasBody: boolean): string {
  const method = given === undefined ? (hasBody ? 'POST' : 'GET') : typeof given === 'string' && given.toUpperCase();
  if (!method || !METHODS.includes(method)) throw new Error(`its method must be one of ${METHODS.join(', ')}`);
  if (method === 'GET' && hasBody) throw new Error('a GET cannot have a body; put the values in its URL');
  return method;
}

function contentOf({ json, form, body }: Given): { type?: string; bytes: Uint8Array } | undefined {
  if ([json, form, body].filter((each) => each !== undefined).length > 1)
    throw new Error('it may have only one of `json`, `form` and `body`');
  if (json !== undefined) return { type: 'application/json', bytes: Buffer.from(jsonOf('json', json)) };
  if (form !== undefined) {
    const pairs = entriesOf('form', form).flatMap(([name, values]) =>
      [values].flat().flatMap((value) => (value === undefined ? [] : [[name, textOf('form', name, value)] as Header])),
    );
    return { type: 'application/x-www-form-urlencoded', bytes: Buffer.from(new URLSearchParams(pairs).toString()) };
  }
  if (typeof body === 'string') return { type: 'text/plain;charset=UTF-8', bytes: Buffer.from(body) };
  if (body instanceof Uint8Array) return { bytes: body };
  if (body !== undefined) throw new Error('its `body` must be a string or bytes; give an object as `json` or `form`');
  return undefined;
}

function headersOf(given: unknown): Header[] {
  if (given === undefined) return [];
  const headers = entriesOf('headers', given)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]): Header => [name, textOf('headers', name, value)]);
  for (const [name, value] of headers) {
    if (!HEADER_NAME.test(name)) throw new Error('one of its headers has no valid name');
    if (CRAWLERS_HEADER.test(name)) throw new Error(`the header ${name} is the crawler's own to set`);
    if (!HEADER_VALUE.test(value)) throw new Error(`the header ${name} has a line break or a character beyond Latin-1`);
  }
  within('headers', headers.join());
  return headers;
}

function entriesOf(part: string, given: unknown): [string, unknown][] {
  if (given instanceof URLSearchParams || given instanceof Headers) return [...given];
  if (Object.prototype.toString.call(given) === '[object Object]') return Object.entries(given as Given);
  throw new Error(`its \`${part}\` must be an object of names and values`);
}

function textOf(part: string, name: string, value: unknown): string {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw new Error(`"${name}" in its \`${part}\` must be a string, a number or a boolean`);
}
