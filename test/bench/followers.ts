import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { FLAT_OUT, type Bench, type Figures } from './harness.ts';
import { memoryOf, ownCpuOf } from './processes.ts';

/** Followers of a finished crawl that never read. Its rows are more than a socket's buffers take. */
export async function followers(bench: Bench): Promise<Figures> {
  await bench.servers();
  const web = await bench.web({ hosts: 4, pages: bench.sized(2500), links: 3 });
  await bench.crawl('c', web.seeds, FLAT_OUT);
  const { url, pid } = await bench.serve();
  const { host, port } = new URL(url);
  const before = memoryOf(pid, 'VmRSS');
  const count = bench.sized(160);
  for (let index = 0; index < count; index++) {
    const socket = net.connect(Number(port), '127.0.0.1').pause();
    bench.later(() => socket.destroy());
    await once(socket, 'connect');
    socket.on('error', () => {}).write(`GET /api/crawls/c/export?follow=true HTTP/1.1\r\nhost: ${host}\r\n\r\n`);
  }
  for (let cpu = -Infinity; ownCpuOf(pid) - cpu > 50; await sleep(1000)) cpu = ownCpuOf(pid);
  return { followers: count, rows: web.size, 'added MB': memoryOf(pid, 'VmRSS') - before };
}
