// Keeps what is slow to build between builds.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { root, writeAtomically } from './bundle.mjs';

export const cache = path.join(root, 'node_modules/.cache/crawlfleet');

/** The path of a file that is made once for each set of inputs. */
export async function cached(name, inputs, make) {
  const file = path.join(cache, `${createHash('sha256').update(inputs.join('\0')).digest('hex').slice(0, 16)}-${name}`);
  if (fs.existsSync(file)) fs.utimesSync(file, new Date(), new Date());
  else writeAtomically(file, await make());
  return file;
}
