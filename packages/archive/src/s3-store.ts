import { createHash } from 'node:crypto';
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { owned, type ObjectStore, type SharedSpace } from './object-store.ts';

const MAX_KEYS_IN_DELETE = 1000;

/** `prefix` is empty or ends in a slash. Credentials, region and endpoint come from the usual AWS variables. */
export function s3Space(bucket: string, prefix: string): SharedSpace {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const isOtherServer = Boolean(AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL);
  const client = new S3Client({
    // Other servers seldom have a host name for each bucket, or care about regions.
    forcePathStyle: isOtherServer,
    region: AWS_REGION || AWS_DEFAULT_REGION || (isOtherServer ? 'us-east-1' : undefined),
    followRegionRedirects: true,
    // Not every server knows the newer checksums, and each record has a CRC of its own.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // By default the client waits for ever.
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 30_000 },
  });
  // Amazon's directory buckets are the one kind that takes no MD5.
  if (!bucket.endsWith('--x-s3')) useContentMd5(client);
  return {
    expires: true,
    part: (name) => s3Store(client, bucket, `${prefix}${name}/`),
    async create() {},
    async remove() {},
    close: () => client.destroy(),
  };
}

/**
 * A delete needs a checksum, and so does a put under Object Lock. The SDK would send a CRC32 with the first and nothing
 * with the second, but Content-MD5 is the one that every server knows.
 */
function useContentMd5(client: S3Client): void {
  client.middlewareStack.add(
    (next) => (args) => {
      const { body, headers } = args.request as { body?: string | Uint8Array; headers: Record<string, string> };
      if (body !== undefined) {
        delete headers['x-amz-checksum-crc32'];
        delete headers['x-amz-sdk-checksum-algorithm'];
        headers['content-md5'] = createHash('md5').update(body).digest('base64');
      }
      return next(args);
    },
    // After the SDK's own checksum, and before signing.
    { step: 'build', priority: 'low' },
  );
}

/** A wrong key or signature is a 403 too, but has another name. */
function isDenied(error: unknown): error is S3ServiceException {
  return error instanceof S3ServiceException && error.name === 'AccessDenied';
}

/** Most servers do not say which permission is lacking. */
function needing(action: string, error: unknown): unknown {
  return isDenied(error) ? new Error(`${action} is not allowed (${error.message})`, { cause: error }) : error;
}

function s3Store(client: S3Client, Bucket: string, prefix: string): ObjectStore {
  /** False too if listing is not allowed. */
  async function isListed(key: string): Promise<boolean> {
    try {
      const { Contents } = await client.send(new ListObjectsV2Command({ Bucket, Prefix: prefix + key, MaxKeys: 1 }));
      return Contents?.[0]?.Key === prefix + key;
    } catch (error) {
      if (isDenied(error)) return false;
      throw error;
    }
  }

  return {
    async put(key, bytes) {
      await client
        .send(new PutObjectCommand({ Bucket, Key: prefix + key, Body: bytes }))
        .catch((error) => Promise.reject(needing('s3:PutObject', error)));
    },

    async get(key, span) {
      const Range = span && `bytes=${span.offset}-${span.offset + span.length - 1}`;
      try {
        const { Body } = await client.send(new GetObjectCommand({ Bucket, Key: prefix + key, Range }));
        return owned((await Body?.transformToByteArray()) ?? new Uint8Array());
      } catch (error) {
        if (!(error instanceof S3ServiceException) || error.name === 'NoSuchBucket') throw error;
        const status = error.$metadata.httpStatusCode;
        if (status === 404) return null;
        // The span starts past the end.
        if (status === 416) return new Uint8Array();
        // Without s3:ListBucket, a missing key is denied. The caller then reads the marker, which shows that it may read.
        if (isDenied(error) && !(await isListed(key))) return null;
        throw needing('s3:GetObject', error);
      }
    },

    async delete(keys) {
      for (let at = 0; at < keys.length; at += MAX_KEYS_IN_DELETE) {
        const Objects = keys.slice(at, at + MAX_KEYS_IN_DELETE).map((key) => ({ Key: prefix + key }));
        const { Errors } = await client
          .send(new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }))
          .catch((error) => Promise.reject(needing('s3:DeleteObject', error)));
        if (Errors?.[0]) throw new Error(`${Errors[0].Key} was not deleted (${Errors[0].Message})`);
      }
    },

    async *list() {
      try {
        for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix: prefix })) {
          for (const { Key, LastModified } of Contents) {
            if (Key && LastModified) yield { key: Key.slice(prefix.length), storedAt: LastModified };
          }
        }
      } catch (error) {
        throw needing('s3:ListBucket', error);
      }
    },
  };
}
