import { parentPort, workerData } from 'node:worker_threads';
import { unpackCapture } from '@crawlfleet/archive';
import { extractFields } from '@crawlfleet/content';
import { CrawlfleetError, messageOf } from '@crawlfleet/model';
import { readPage, TrapWatch } from '@crawlfleet/reader';
import { LRUCache } from 'lru-cache';
import type { Task, TaskResult } from './task.ts';

/** Holds the index of the record being read, so that a crash or a hang can be laid at its door. */
const current = workerData as Int32Array;
const watches = new LRUCache<number, TrapWatch>({ max: 16, memoMethod: () => new TrapWatch() });

async function read({ crawlId, settings, segment, records }: Task): Promise<TaskResult> {
  const start = performance.now();
  const result: TaskResult = { readings: [], traps: [], seconds: 0 };
  for (const [index, { span, kind, isNew }] of records.entries()) {
    Atomics.store(current, 0, index);
    try {
      const capture = unpackCapture(segment.subarray(span.offset, span.offset + span.length));
      const page = readPage(capture, kind, settings);
      page.fields = await extractFields(capture, settings);
      const trap =
        isNew &&
        kind === 'page' &&
        page.charset !== null &&
        watches.memo(crawlId).observe(capture, page.title, settings);
      if (trap) result.traps.push(trap);
      result.readings.push({ page });
    } catch (error) {
      const code = error instanceof CrawlfleetError ? error.code : 'parser_crashed';
      const message =
        error instanceof CrawlfleetError ? error.message : `The page could not be read (${messageOf(error)}).`;
      result.readings.push({ problem: { code, message } });
    }
  }
  return { ...result, seconds: (performance.now() - start) / 1000 };
}

parentPort?.on('message', (task: Task) => void read(task).then((result) => parentPort?.postMessage(result)));
