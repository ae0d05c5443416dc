// The built command, as users run it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from './scratch.ts';

export const ROOT = path.join(import.meta.dirname, '../..');
export const BIN = path.join(ROOT, 'dist/crawlfleet.js');

/** The machine's own proxy and crawlfleet settings must not reach the command. */
export const cleanEnvironment = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(crawlfleet_|npm_lifecycle|https?_proxy|aws_)/i.test(name)),
  );

export const parseLines = (lines: string) =>
  lines
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function commandLine(env: Record<string, string> = {}, program = [process.execPath, BIN]) {
  const folder = scratchFolder();
  function start(...args: string[]) {
    const child = spawn(program[0], [...program.slice(1), ...args], {
      cwd: folder,
      env: { ...cleanEnvironment(), ...env },
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (chunk) => (output.stdout += chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk) => (output.stderr += chunk));
    const result = once(child, 'close').then(([status]) => ({ status, ...output }));
    const stop = (signal: NodeJS.Signals) => {
      child.kill(signal);
      return result;
    };
    onTestFinished(async () => {
      await stop('SIGKILL');
    });
    return { child, output, result, stop };
  }
  /** Gives standard output, and fails unless the status is 0. */
  async function run(...args: string[]) {
    const { status, stdout, stderr } = await start(...args).result;
    expect(status, stderr).toBe(0);
    return stdout;
  }
  return {
    folder,
    start,
    run,
    attempt: (...args: string[]) => start(...args).result,
    rows: async (name: string, ...args: string[]) => parseLines(await run('export', name, ...args)),
    status: async (name: string) => JSON.parse(await run('status', name, '--json')),
    /** Starts `serve` or `demo`, and gives its address too. */
    async serve(...args: string[]) {
      const running = start(...args, '--port', '0');
      await expect.poll(() => running.output.stdout || running.child.exitCode).toMatch(/http/);
      return { ...running, url: /http\S+/.exec(running.output.stdout)![0] };
    },
  };
}
