import fs from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '@crawlfleet/model';

function processSpace(): string {
  if (process.platform !== 'linux') return hostname();
  try {
    // Containers share a boot, and may share a host name, but not their process ids.
    const boot = fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return `${hostname()} ${boot} ${fs.readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return `${hostname()} alone ${process.pid} ${Date.now()}`;
  }
}

/** Identifies the PID namespace: processes with equal values can check each other's process ids. */
export const PROCESS_SPACE = processSpace();

/** Whether a worker is known to be dead, so that what it holds need not wait for its leases to run out. */
export function hasEnded(worker: { processSpace: string; pid: number }): boolean {
  if (worker.processSpace !== PROCESS_SPACE) return false;
  try {
    process.kill(worker.pid, 0);
    return isZombie(worker.pid);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

export function isThisProcess(worker: { processSpace: string; pid: number }): boolean {
  return worker.processSpace === PROCESS_SPACE && worker.pid === process.pid;
}

function isZombie(pid: number): boolean {
  return process.platform === 'linux' && /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
}
