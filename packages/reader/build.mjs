// Compiles the scanner's WebAssembly into dist/skip.wasm.
import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../../scripts/cache.mjs';
import { dist, writeAtomically } from '../../scripts/bundle.mjs';

const read = (name) => fs.readFileSync(path.join(import.meta.dirname, name), 'utf8');
const source = read('assembly/skip.ts');
const options = { optimizeLevel: 3, enable: ['simd'], runtime: 'stub', noAssert: true };

const inputs = [source, JSON.stringify(options), read('package.json')];
const file = await cached('skip.wasm', inputs, async () => {
  const { compileString } = await import('assemblyscript/asc');
  const { error, binary } = await compileString(source, options);
  if (error) throw new Error('It does not compile: `npx asc packages/reader/assembly/skip.ts --enable simd` says why.');
  return binary;
});
writeAtomically(path.join(dist, 'skip.wasm'), fs.readFileSync(file));
