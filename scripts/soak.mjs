import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { runTypeScript } from './run-typescript.mjs';

// The machines' network is built inside a new namespace, which has no interface at first.
if (process.argv.includes('--machines') && Object.keys(os.networkInterfaces()).length > 0) {
  const child = spawn('unshare', ['--net', ...process.argv], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  process.exitCode = (await once(child, 'exit'))[0] ?? 1;
} else await runTypeScript('soak');
