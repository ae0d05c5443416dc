import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { cleanEnvironment } from './cli.ts';
import { toolPath } from './tools.ts';

/** Runs a server from `toolPath` until the test ends. If it exits earlier, the test fails with its last words. */
export function startDaemon(name: string, flags: Record<string, string | number>): void {
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const child = spawn(toolPath(name)!, args, { env: cleanEnvironment(), stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log = `${log}${chunk}`.slice(-2000)));
  const closed = once(child, 'close');
  onTestFinished(async () => {
    const wasRunning = child.kill('SIGKILL');
    await closed;
    if (!wasRunning) throw new Error(`${name} exited:\n${log}`);
  });
}
