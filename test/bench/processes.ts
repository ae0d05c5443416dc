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

/** CPU milliseconds of a process and its children, whether they still run or not. */
export function cpuOf(pid: number | undefined) {
  let ticks = 0;
  for (const each of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const stat = read(each, 'stat');
    // After the name, proc(5) has the parent second, and utime, stime, cutime and cstime from the twelfth.
    const fields = stat
      .slice(stat.lastIndexOf(') ') + 2)
      .split(' ')
      .map(Number);
    if (stat && [Number(each), fields[1]].includes(pid!))
      ticks += fields.slice(11, 15).reduce((sum, part) => sum + part);
  }
  return MS_A_TICK * ticks;
}
