import path from 'node:path';
import { root, writeAtomically } from './bundle.mjs';
import { runTypeScript } from './run-typescript.mjs';

const { referencePage } = await runTypeScript('reference', 'scripts/reference.ts');
writeAtomically(path.join(root, 'docs/reference.md'), referencePage());
