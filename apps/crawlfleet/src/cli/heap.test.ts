import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { SMALL_HEAP_FLAG } from './heap.ts';

// `setFlagsFromString` only complains of a flag that V8 has dropped, but Node refuses to start with one.
test("V8 knows the heap's flag", () => {
  expect(spawnSync(process.execPath, [SMALL_HEAP_FLAG, '--eval', '0'], { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});
