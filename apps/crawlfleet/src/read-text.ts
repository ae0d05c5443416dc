import fs from 'node:fs/promises';

/** A file in UTF-8, or in the encoding that its byte order mark names. */
export async function readText(path: string): Promise<string> {
  const [bytes, { getEncoding }] = await Promise.all([fs.readFile(path), import('encoding-sniffer/sniffer')]);
  return new TextDecoder(getEncoding(bytes, { transportLayerEncodingLabel: 'utf-8' })).decode(bytes);
}
