import { isAscii, isUtf8 } from 'node:buffer';
import type { CharsetSource } from '@crawlfleet/core/rows';
import { charsetOfLabel } from './labels.ts';

export interface CharsetHints {
  override: string | null;
  header: string | null;
  xml: boolean;
}

export interface CharsetDecision {
  charset: string;
  source: CharsetSource;
}

export function decideCharset(bytes: Uint8Array, { override, header }: CharsetHints): CharsetDecision {
  if (override) return { charset: override, source: 'override' };
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return { charset: 'UTF-8', source: 'bom' };
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { charset: 'UTF-16LE', source: 'bom' };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return { charset: 'UTF-16BE', source: 'bom' };
  const sent = header === null ? null : charsetOfLabel(header);
  if (sent !== 'UTF-8' && !isAscii(bytes) && isUtf8(bytes)) return { charset: 'UTF-8', source: 'detected' };
  if (sent) return { charset: sent, source: 'header' };
  const head = Buffer.from(bytes.subarray(0, 1024)).toString('latin1');
  const meta = charsetOfLabel(/<meta[^>]+charset=["']?([\w-]+)/i.exec(head)?.[1] ?? '');
  return meta ? { charset: meta, source: 'meta' } : { charset: 'windows-1252', source: 'default' };
}
