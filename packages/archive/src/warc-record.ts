import { randomUUID } from 'node:crypto';
import type { Capture, Header } from '@crawlfleet/model';
import { withoutUserinfo } from '@crawlfleet/url';

/** A WARC 1.1 record. Its block is given in parts, so that a body is never copied to build one. */
export interface WarcRecord {
  fields: Header[];
  block: Uint8Array[];
}

const BLANK_LINE = '\r\n\r\n';
const RECORD_END = Buffer.from(BLANK_LINE);
const LINE_BREAK = /[\r\n]/;
// The body has lost its chunk framing, so a reader must not find the header that announces it.
const HIDING_PREFIX = 'X-Crawlfleet-Original-';
const TO_HIDE = /^(?:X-Crawlfleet-Original-)*transfer-encoding$/i;
const DOM_TYPE = 'text/html; charset=utf-8';
const OUTLINK = /(?<=^outlink: ).*/gm;
const STATUS_LINE = /^HTTP\/(\S*) (\d+) (.*)$/s;

export function newRecordId(): string {
  return `<urn:uuid:${randomUUID()}>`;
}

interface CaptureRecords {
  /** The HTTP head and any body. */
  request: WarcRecord;
  /** The HTTP head and the body. */
  response: WarcRecord;
  /** The DOM of a rendered page. */
  conversion?: WarcRecord;
  /** Conversions too, told from the DOM by their type. */
  attachments: WarcRecord[];
  /** What a rendered page asked for. */
  metadata?: WarcRecord;
}

export function recordsOf(capture: Capture): CaptureRecords {
  const responseId = newRecordId();
  const shared: Header[] = [
    ['WARC-Date', capture.fetchedAt],
    ['WARC-Target-URI', capture.url],
  ];
  // Replay tools read only HTTP/1 messages. The field is the IIPC's proposal (warc-specifications, issue 42).
  const isHttp2 = capture.httpVersion === '2';
  const protocol: Header[] = isHttp2 ? [['WARC-Protocol', 'h2']] : [];
  const requestFields: Header[] = [
    ['WARC-Type', 'request'],
    ['WARC-Record-ID', newRecordId()],
    ...shared,
    ['WARC-Concurrent-To', responseId],
    ...protocol,
    ['Content-Type', 'application/http;msgtype=request'],
  ];
  const responseFields: Header[] = [
    ['WARC-Type', 'response'],
    ['WARC-Record-ID', responseId],
    ...shared,
    ...protocol,
    ['Content-Type', 'application/http;msgtype=response'],
  ];
  if (capture.address !== null) responseFields.push(['WARC-IP-Address', capture.address]);
  if (capture.truncated) responseFields.push(['WARC-Truncated', capture.cutBy ?? 'length']);

  const derived = (type: string, contentType: string, block: string | Uint8Array): WarcRecord => ({
    fields: [
      ['WARC-Type', type],
      ['WARC-Record-ID', newRecordId()],
      ...shared,
      ['WARC-Refers-To', responseId],
      ['Content-Type', contentType],
    ],
    block: [typeof block === 'string' ? Buffer.from(block) : block],
  });
  const outlinks = capture.requested?.map((url) => `outlink: ${url}\r\n`).join('');

  const target = capture.url.slice(capture.url.indexOf('/', 'https://'.length)).replace(/#.*/, '');
  const statusLine = `HTTP/${isHttp2 ? '1.1' : capture.httpVersion} ${String(capture.status).padStart(3, '0')} ${capture.statusText}`;
  const { method = 'GET', requestBody } = capture;
  const requestHead = writeHead(`${method} ${target} HTTP/1.1`, capture.requestHeaders);
  return {
    request: { fields: requestFields, block: [requestHead, ...(requestBody ? [requestBody] : [])] },
    response: { fields: responseFields, block: [writeHead(statusLine, capture.headers.map(hide)), capture.body] },
    ...(capture.dom !== undefined && { conversion: derived('conversion', DOM_TYPE, capture.dom) }),
    attachments: capture.attachments?.map(({ type, bytes }) => derived('conversion', type, bytes)) ?? [],
    ...(outlinks && { metadata: derived('metadata', 'application/warc-fields', outlinks) }),
  };
}

/** Readers of WARC refuse a response whose `Content-Length` is not that of its body, as a cut one's is. */
export function withTrueLength(capture: Capture): Capture {
  const length = String(capture.body.length);
  const isWrong = ([name, value]: Header): boolean => name.toLowerCase() === 'content-length' && value !== length;
  if (!capture.headers.some(isWrong)) return capture;
  const headers = capture.headers.map(([name, value]): Header => [
    name.replace(/^content-length$/i, `${HIDING_PREFIX}$&`),
    value,
  ]);
  return { ...capture, headers: [...headers, ['Content-Length', length]] };
}

/** A record's bytes, in parts. */
export function serializeRecord({ fields, block }: WarcRecord): Uint8Array[] {
  const length = block.reduce((sum, part) => sum + part.length, 0);
  return [writeHead('WARC/1.1', [...fields, ['Content-Length', String(length)]]), ...block, RECORD_END];
}

/** Undoes `recordsOf` and `serializeRecord`. `response` ends with what rendering added. The body is a view of it. */
export function captureOf(request: Buffer, response: Buffer): Capture {
  const { fields, block, rest } = readRecord(response);
  const http = readHead(block);
  const url = fields.get('WARC-Target-URI');
  const fetchedAt = fields.get('WARC-Date');
  const cutBy = fields.get('WARC-Truncated');
  const [, httpVersion, status, statusText = ''] = STATUS_LINE.exec(http.firstLine) ?? [];
  if (url === undefined || fetchedAt === undefined || httpVersion === undefined) throw new Error('no response record');
  // Segments of format 2 and older have a seed's password in their URLs, from where scripts may have copied it.
  const userinfo = /^https?:(\/\/[^/]*@)/.exec(url)?.[1];
  const sent = readHead(readRecord(request).block);
  const method = sent.firstLine.slice(0, sent.firstLine.indexOf(' '));
  return {
    url: withoutUserinfo(url),
    fetchedAt,
    address: fields.get('WARC-IP-Address') ?? null,
    httpVersion: fields.get('WARC-Protocol') === 'h2' ? '2' : httpVersion,
    ...(method !== 'GET' && { method, requestBody: sent.rest }),
    requestHeaders: sent.headers,
    status: Number(status),
    statusText,
    headers: http.headers.map(unhide),
    body: http.rest,
    truncated: cutBy !== undefined,
    ...((cutBy === 'time' || cutBy === 'disconnect') && { cutBy }),
    ...readRendering(rest, userinfo),
  };
}

function readRendering(bytes: Buffer, userinfo?: string): Pick<Capture, 'dom' | 'requested' | 'attachments'> {
  const rendering: Pick<Capture, 'dom' | 'requested' | 'attachments'> = {};
  while (bytes.length > 0) {
    const { fields, block, rest } = readRecord(bytes);
    const text = (): string => (userinfo ? block.toString().replaceAll(userinfo, '//') : block.toString());
    const type = fields.get('Content-Type') ?? '';
    if (fields.get('WARC-Type') !== 'conversion')
      rendering.requested = text().match(OUTLINK)?.map(withoutUserinfo) ?? [];
    else if (type === DOM_TYPE) rendering.dom = text();
    else (rendering.attachments ??= []).push({ type, bytes: block });
    bytes = rest;
  }
  return rendering;
}

function readRecord(bytes: Buffer): { fields: Map<string, string>; block: Buffer; rest: Buffer } {
  const { headers, rest } = readHead(bytes);
  const fields = new Map(headers);
  const length = Number(fields.get('Content-Length'));
  if (!(length + RECORD_END.length <= rest.length)) throw new Error('a record without an end');
  return { fields, block: rest.subarray(0, length), rest: rest.subarray(length + RECORD_END.length) };
}

function hide(header: Header): Header {
  return TO_HIDE.test(header[0]) ? [HIDING_PREFIX + header[0], header[1]] : header;
}

function unhide(header: Header): Header {
  return TO_HIDE.test(header[0]) ? [header[0].slice(HIDING_PREFIX.length), header[1]] : header;
}

/** Responses are parsed leniently, so a value may hold a line break. It must not start a header of its own. */
function writeHead(firstLine: string, headers: Header[]): Buffer {
  let text = oneLine(firstLine);
  for (const [name, value] of headers) text += `\r\n${oneLine(name)}: ${oneLine(value)}`;
  return Buffer.from(text + BLANK_LINE, 'latin1');
}

const oneLine = (text: string): string => (LINE_BREAK.test(text) ? text.split(LINE_BREAK).join(' ') : text);

function readHead(bytes: Buffer): { firstLine: string; headers: Header[]; rest: Buffer } {
  const end = bytes.indexOf(RECORD_END);
  if (end < 0) throw new Error('a head without an end');
  const [firstLine = '', ...lines] = bytes.toString('latin1', 0, end).split('\r\n');
  const headers = lines.map((line): Header => {
    const colon = line.indexOf(': ');
    return [line.slice(0, colon), line.slice(colon + 2)];
  });
  return { firstLine, headers, rest: bytes.subarray(end + BLANK_LINE.length) };
}
