import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { FLAT_OUT, type Bench, type Figures } from './harness.ts';
import { memoryOf } from './processes.ts';

const WATCH_SECONDS = 100;

/** Followers of a finished crawl that never read. Its rows are more than a socket's buffers take. */
export async function followers(bench: Bench): Promise<Figures> {
  await bench.servers();
  const web = await bench.web({ hosts: 4, pages: bench.sized(2500), links: 3 });
  await bench.crawl('c', web.seeds, FLAT_OUT);
  const { url, pid } = await bench.serve();
  const { host, port } = new URL(url);
  const before = memoryOf(pid, 'VmRSS');
  const openFiles = () => fs.readdirSync(`/proc/${pid}/fd`).length;
  const filesBefore = openFiles();
  const count = bench.sized(160);
  for (let index = 0; index < count; index++) {
    const socket = net.connect(Number(port), '127.0.0.1').pause();
    bench.later(() => socket.destroy());
    await once(socket, 'connect');
    socket.on('error', () => {}).write(`GET /api/crawls/c/export?follow=true HTTP/1.1\r\nhost: ${host}\r\n\r\n`);
  }
  // A reader that is paused does not notice a reset, so the server's open files are counted.
  const connected = () => Math.max(openFiles() - filesBefore, 0);
  let [seconds, peak] = [0, 0];
  do {
    await sleep(1000);
    peak = Math.max(peak, memoryOf(pid, 'VmRSS'));
  } while (++seconds < bench.sized(WATCH_SECONDS) && connected() > 0);
  return {
    followers: count,
    rows: web.size,
    'seconds watched': seconds,
    'more open files at the end': connected(),
    'added MB at the peak': peak - before,
    'added MB at the end': memoryOf(pid, 'VmRSS') - before,
  };
}
