import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { UsageError } from '@crawlfleet/model';

/** `location` is the same for every way of writing one place. */
export type ArchiveUrl =
  { kind: 'file'; location: string; folder: string } | { kind: 's3'; location: string; bucket: string; prefix: string };

const S3_URL = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/i;

export function parseArchiveUrl(text: string): ArchiveUrl {
  const url = text.trim();
  if (/^file:/i.test(url)) {
    const folder = path.resolve(folderOf(url));
    return { kind: 'file', location: pathToFileURL(folder).href, folder };
  }
  const [, bucket, rest = ''] = S3_URL.exec(url) ?? [];
  if (bucket === undefined) throw refusal('must look like file:///FOLDER or s3://BUCKET/PREFIX, without credentials');
  if (rest.includes('?')) throw refusal('takes no options: set AWS_ENDPOINT_URL, AWS_REGION and the like');
  const names = rest.split('/').filter(Boolean);
  const prefix = names.map((name) => `${name}/`).join('');
  return { kind: 's3', location: `s3://${[bucket, ...names].join('/')}`, bucket, prefix };
}

function folderOf(url: string): string {
  const rest = url.slice('file:'.length);
  if (rest === '' || rest.startsWith('~')) throw refusal('needs the full path of a folder, as in file:///var/archive');
  // A URL parser would read `file:archive` as /archive.
  if (!rest.startsWith('/')) return rest;
  try {
    return fileURLToPath(url.replace(/[?#]|%(?![\da-f]{2})/gi, encodeURIComponent));
  } catch {
    throw refusal('needs three slashes before a full path, as in file:///var/archive, or none before a relative one');
  }
}

/** Never repeats the URL, which may hold a secret. */
function refusal(rule: string): UsageError {
  return new UsageError('bad_archive_url', `The archive URL ${rule}.`, 'archiveUrl');
}
