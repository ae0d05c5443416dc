import { finished } from 'node:stream';
import { listingStream, type ListingOptions } from '@crawlfleet/export';
import { EXPORT_FORMATS, LISTING_FORMATS } from '@crawlfleet/model';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import { asAttachment } from './attachment.ts';

export const listingQuery = {
  format: z.enum(LISTING_FORMATS).optional().describe('By default, jsonl'),
  columns: z.string().max(2000).optional().describe('The fields to give, in this order, with commas between them'),
};

const FILE_TYPES = { ...EXPORT_FORMATS, table: { extension: 'txt', mediaType: 'text/plain; charset=utf-8' } };

export function whenClientLeaves(reply: FastifyReply): AbortSignal {
  const left = new AbortController();
  finished(reply.raw, () => left.abort());
  return left.signal;
}

/** Streams links or a report. `fileName` has no extension, and the signal aborts when the client leaves. */
export function sendListing(
  reply: FastifyReply,
  fileName: string,
  options: ListingOptions,
  open: (signal: AbortSignal) => AsyncIterable<object[]>,
): FastifyReply {
  const { extension, mediaType } = FILE_TYPES[options.format];
  const content = listingStream(open(whenClientLeaves(reply)), options);
  // The first row may be a long time coming, and clients give up on headers that are late.
  reply.raw.once('pipe', () => reply.raw.flushHeaders());
  return asAttachment(reply, `${fileName}.${extension}`, mediaType).send(content);
}
