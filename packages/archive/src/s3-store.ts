import {
  DeleteObjectsCommand,
  GetObjectCommand,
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
  return {
    part: (name) => s3Store(client, bucket, `${prefix}${name}/`),
    async create() {},
    async remove() {},
    close: () => client.destroy(),
  };
}

function s3Store(client: S3Client, Bucket: string, prefix: string): ObjectStore {
  return {
    async put(key, bytes) {
      await client.send(new PutObjectCommand({ Bucket, Key: prefix + key, Body: bytes }));
    },

    async get(key, span) {
      const Range = span && `bytes=${span.offset}-${span.offset + span.length - 1}`;
      try {
        const { Body } = await client.send(new GetObjectCommand({ Bucket, Key: prefix + key, Range }));
        return owned((await Body?.transformToByteArray()) ?? new Uint8Array());
      } catch (error) {
        const status = error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
        if (status === 404) return null;
        // The span starts past the end.
        if (status === 416) return new Uint8Array();
        throw error;
      }
    },

    async delete(keys) {
      for (let at = 0; at < keys.length; at += MAX_KEYS_IN_DELETE) {
        const Objects = keys.slice(at, at + MAX_KEYS_IN_DELETE).map((key) => ({ Key: prefix + key }));
        const { Errors } = await client.send(new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }));
        if (Errors?.[0]) throw new Error(`${Errors[0].Key} was not deleted (${Errors[0].Message})`);
      }
    },

    async *list() {
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix: prefix })) {
        for (const { Key, LastModified } of Contents) {
          if (Key && LastModified) yield { key: Key.slice(prefix.length), storedAt: LastModified };
        }
      }
    },
  };
}
