// What Linux knows of a running process.
import fs from 'node:fs';

const MS_A_TICK = 10;

/** Empty once the process has ended. */
function read(pid: number | string | undefined, file: string) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Resident megabytes: now, or at their peak. */
export function memoryOf(pid: number | undefined, field: 'VmRSS' | 'VmHWM') {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(pid, 'status'))?.[1] ?? 0) / 1024;
}

/** After the name, proc(5) has the parent second, and utime, stime, cutime and cstime from the twelfth. */
function statOf(pid: number | string | undefined) {
  const stat = read(pid, 'stat');
  return stat
    ? stat
        .slice(stat.lastIndexOf(') ') + 2)
        .split(' ')
        .map(Number)
    : [];
}

const cpuIn = (stat: number[]) => MS_A_TICK * stat.slice(11, 15).reduce((sum, part) => sum + part, 0);

/** CPU milliseconds of one process, with its threads. */
export const ownCpuOf = (pid: number | undefined) => cpuIn(statOf(pid));

/** CPU milliseconds of a process and its children, whether they still run or not. */
export function cpuOf(pid: number | undefined) {
  let total = 0;
  for (const each of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const stat = statOf(each);
    if ([Number(each), stat[1]].includes(pid!)) total += cpuIn(stat);
  }
  return total;
}
