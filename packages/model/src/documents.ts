// Which responses `--documents` downloads. Their bytes then decide how they are read.
import { unescape } from 'node:querystring';
import { headerValues, type Header } from './capture.ts';
import { isHtml, isXhtml, mediaTypeOf } from './media-type.ts';
import type { Settings } from './settings.ts';

/** Regular expressions that mean the same to JavaScript and to Postgres. They ignore case. */
export const DOCUMENT_PATTERNS = {
  type: String.raw`^(application|text)/(x-)?(pdf|rtf|epub|msword|vnd\.(ms-(word|excel|powerpoint)|openxmlformats-officedocument|oasis\.opendocument\.(text|spreadsheet|presentation)))`,
  name: String.raw`\.(pdf|rtf|epub|doc[xm]?|pp[ts][xm]?|xls[xmb]?|od[tsp])$`,
  /** Types that say only that it is a file. */
  vagueType: String.raw`^(application|binary)/(x-)?(octet-stream|(force-)?download|binary|unknown)`,
  /** A name that says what else it is. That of a download script does not. */
  otherName: String.raw`\.(?!(php|aspx?|ashx|jsp|cgi|cfm|do|action)$)([a-z][a-z0-9]{0,7}|7z)$`,
};

const matcher = (pattern: string): RegExp => new RegExp(pattern, 'i');
const { type, name, vagueType, otherName } = DOCUMENT_PATTERNS;
const [TYPE, NAME, VAGUE_TYPE, OTHER_NAME] = [matcher(type), matcher(name), matcher(vagueType), matcher(otherName)];

interface Response {
  url: string;
  headers: Header[];
}

/** The name that a browser would save it under (RFC 6266). */
export function servedNameOf({ url, headers }: Response): string {
  const disposition = headerValues(headers, 'content-disposition').join(';');
  const given =
    /filename\*=[^';]*'[^';]*'([^;]+)/i.exec(disposition) ?? /filename="?((?<=")[^"]+|[^;"]+)/i.exec(disposition);
  const encoded = given?.[1]?.trim() ?? new URL(url).pathname.split('/').at(-1) ?? '';
  return unescape(encoded);
}

/** By its type or its name. */
export const claimsToBeDocument = (response: Response): boolean =>
  TYPE.test(mediaTypeOf(response.headers).essence ?? '') || NAME.test(servedNameOf(response));

export function looksLikeDocument(response: Response): boolean {
  const { essence } = mediaTypeOf(response.headers);
  // Such as the page about a file, which often has that file's name.
  if (isHtml(essence) || isXhtml(essence)) return false;
  return claimsToBeDocument(response) || (VAGUE_TYPE.test(essence ?? '') && !OTHER_NAME.test(servedNameOf(response)));
}

export type SizeSettings = Pick<Settings, 'maxSize'> & Partial<Pick<Settings, 'documents' | 'maxDocumentSize'>>;

/** The size at which its body is cut. */
export function maxSizeOf({ maxSize, documents, maxDocumentSize = maxSize }: SizeSettings, response: Response): number {
  return documents && looksLikeDocument(response) ? maxDocumentSize : maxSize;
}
