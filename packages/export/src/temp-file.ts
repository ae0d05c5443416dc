import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { CrawlfleetError, messageOf, type Span } from '@crawlfleet/model';

export interface TempFile {
  append(text: string): Promise<Span>;
  read(span: Span): Promise<string>;
  close(): Promise<void>;
}

/** A file that loses its name at once, so that not even a killed process leaves it behind. */
export async function openTempFile(): Promise<TempFile> {
  const name = path.join(os.tmpdir(), `crawlfleet-${randomUUID()}`);
  const file = await fs.open(name, 'ax+', 0o600).catch(fail);
  await fs.unlink(name).catch(fail);
  let size = 0;
  return {
    async append(text) {
      const span = { offset: size, length: Buffer.byteLength(text) };
      size += span.length;
      await file.appendFile(text).catch(fail);
      return span;
    },
    async read({ offset, length }) {
      const { buffer } = await file.read(Buffer.alloc(length), 0, length, offset).catch(fail);
      return buffer.toString();
    },
    close: () => file.close(),
  };
}

function fail(cause: unknown): never {
  const message = `Cannot use a temporary file in ${os.tmpdir()} (${messageOf(cause)}). TMPDIR names another folder.`;
  throw new CrawlfleetError('cannot_write', message, { cause });
}
