import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { V8_FLAGS } from './v8-flags.ts';

// `setFlagsFromString` only complains of a flag that V8 has dropped, but Node refuses to start with one.
test('V8 knows the flags', () => {
  const flags = Object.values(V8_FLAGS);
  expect(spawnSync(process.execPath, [...flags, '--eval', '0'], { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});
