// What a URL gives to a name is only letters, digits and hyphens, so no URL can misplace a file.
import { hash } from 'node:crypto';
import type { Row } from '@crawlfleet/model';
import { hostOf, readableUrl } from '@crawlfleet/url';

const PLAIN_EXTENSION = /\.(pdf|txt|xml|json|csv|css|png|jpe?g|gif|webp|svg|gz|zip|mp[34]|docx|xlsx|pptx)$/i;
const SUBTYPE_EXTENSIONS = new Map(
  Object.entries({
    html: 'html',
    xhtml: 'html',
    plain: 'txt',
    markdown: 'md',
    javascript: 'js',
    gzip: 'gz',
    woff: 'woff',
    woff2: 'woff2',
    avif: 'avif',
  }),
);
const PAGE_EXTENSION = /\.(?:[sx]?html?|php|aspx?|jsp|md|txt)$/;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])$/;
// With these, a whole name stays well within the 260 characters that Windows allows a path.
const MAX_FOLDERS = 4;
const MAX_FOLDER_LENGTH = 24;

function words(text: string, length = 48): string {
  return Array.from(text.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, ''))
    .slice(0, length)
    .join('');
}

const siteFolderOf = (url: string): string => `site-${words(hostOf(url))}`;
const targetOf = (url: string): string => readableUrl(url).replace(/^[^/]*\/\/[^/]*/, '');

/** For a page's own bytes. The number makes the name unique. */
export function fileNameOf(
  urlId: number,
  { url, charset, contentType }: Pick<Row, 'url' | 'charset' | 'contentType'>,
): string {
  const target = targetOf(url).replace(/\?.*/s, '');
  const isPage = charset !== null && !/[/+]xml/.test(contentType?.replace('xhtml+xml', '') ?? '');
  const extension = isPage ? 'html' : (PLAIN_EXTENSION.exec(target)?.[1]?.toLowerCase() ?? 'bin');
  return `${siteFolderOf(url)}/${urlId}-${words(target.replace(/\.\w+$/, '')) || 'index'}.${extension}`;
}

/**
 * It depends on the URL alone, so it is the same in every export. That is why each name has the hash, and not only
 * those that would clash, such as the names of `/a`, `/A` and `/a.html`.
 */
export function stableNameOf(url: string, extension: string): string {
  const [, pathname = '', query = ''] = /^([^?#]*)(.*)/s.exec(targetOf(url).toLowerCase()) ?? [];
  const segments = pathname.replace(PAGE_EXTENSION, '').split('/').slice(1);
  const folders = segments
    .splice(0, Math.min(segments.length - 1, MAX_FOLDERS))
    .flatMap((segment) => words(segment, MAX_FOLDER_LENGTH) || [])
    .map((folder) => (WINDOWS_DEVICE.test(folder) ? `${folder}_` : folder));
  const name = `${words(segments.join('/') + query) || 'index'}-${hash('sha256', url).slice(0, 16)}.${extension}`;
  return [siteFolderOf(url), ...folders, name].join('/');
}

/** A download is opened by its extension, so the media type gives one where the URL does not. */
export function downloadNameOf(urlId: number, row: Pick<Row, 'url' | 'charset' | 'contentType'>): string {
  const name = fileNameOf(urlId, row).replace(/^.*\//, '');
  const [, subtype = '', suffix = ''] = /\/([\w.-]+)(?:\+(\w+))?/.exec(row.contentType?.toLowerCase() ?? '') ?? [];
  const byType =
    SUBTYPE_EXTENSIONS.get(subtype) ?? [subtype, suffix].find((each) => PLAIN_EXTENSION.exec(`.${each}`)?.index === 0);
  return byType ? name.replace(/\w+$/, byType) : name;
}
