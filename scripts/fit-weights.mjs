// Fits the weights that score a page's passages, and prints how well they do. docs/main-content.md gives the method.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { root, writeAtomically } from './bundle.mjs';
import { runTypeScript } from './run-typescript.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { write: { type: 'boolean' } } });
if (positionals.length !== 1) {
  console.error('Usage: node scripts/fit-weights.mjs FOLDER [--write]');
  process.exit(2);
}
const { fitWeights } = await runTypeScript('weights', 'scripts/weights/fit.ts');
const source = fitWeights(positionals[0]);
if (values.write) writeAtomically(path.join(root, 'packages/content/src/selection/weights.ts'), source);
