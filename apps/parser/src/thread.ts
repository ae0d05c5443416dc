import { parentPort, workerData } from 'node:worker_threads';
import { unpackCapture } from '@crawlfleet/archive';
import { extractFields } from '@crawlfleet/content';
import { CrawlfleetError, KINDS, messageOf } from '@crawlfleet/model';
import { dropSessionIds, isListing, readPage, TrapWatch, type Trap } from '@crawlfleet/reader';
import { LRUCache } from 'lru-cache';
import { commitSizeOf, MAX_COMMIT_SIZE } from './commit-size.ts';
import { applyContentHash } from './content-hash.ts';
import { Progress } from './progress.ts';
import { applyRendering, needsBrowser } from './rendering.ts';
import { takeLinks } from './shared-links.ts';
import type { IndexTask, Reading, Report, StoredRecord, Task, ThreadData } from './task.ts';
import { applyPlugin, inspectPlugin } from './thread-plugins.ts';

const watches = new LRUCache<number, TrapWatch>({ max: 16, memoMethod: () => new TrapWatch() });

async function readRecord(task: Task, record: StoredRecord, progress: Progress, traps: Trap[]): Promise<Reading> {
  const { crawlId, settings, plugin, segment } = task;
  const { span, kind, isNew, depth, crashes } = record;
  try {
    const capture = unpackCapture(segment.subarray(span.offset, span.offset + span.length));
    const page = readPage(capture, kind, settings);
    if (!KINDS[kind].isFollowed) return { page };
    if (record.isRenderable && needsBrowser(page, capture, settings)) return { needsBrowser: true };
    applyRendering(page, capture, record.navigatedTo);
    await applyContentHash(page, capture, settings);
    if (settings.extract.length > 0 && !isListing(capture, kind, settings)) {
      page.fields = await extractFields(capture, settings);
    }
    const mayShowTrap = isNew && KINDS[kind].isDocument && page.charset !== null;
    const duplicate = mayShowTrap && watches.memo(crawlId).observe(capture, page, settings);
    if (duplicate) page.trapPattern = duplicate.pattern;
    if (duplicate && duplicate.trap) traps.push(duplicate.trap);
    const final = plugin ? await applyPlugin(plugin, page, { capture, depth, settings, crashes }, progress) : page;
    if (!settings.keepSessionIds) dropSessionIds(final, capture.url);
    return { page: final };
  } catch (error) {
    if (error instanceof CrawlfleetError) return { problem: { code: error.code, message: error.message } };
    return { problem: { code: 'parser_crashed', message: `The page could not be read (${messageOf(error)}).` } };
  }
}

async function read(task: Task, progress: Progress): Promise<void> {
  let start = performance.now();
  const [readings, traps]: [Reading[], Trap[]] = [[], []];
  let size = 0;
  for (const [index, record] of task.records.entries()) {
    progress.enterRecord(index);
    const reading = await readRecord(task, record, progress, traps);
    readings.push(reading);
    size += 'page' in reading ? commitSizeOf(reading.page) : 1;
    const isLast = index === task.records.length - 1 || size >= MAX_COMMIT_SIZE;
    if (!task.plugin && !isLast) continue;
    const seconds = (performance.now() - start) / 1000;
    const links = takeLinks(readings);
    parentPort?.postMessage({
      readings: readings.splice(0),
      links,
      traps: traps.splice(0),
      seconds,
      isLast,
    } satisfies Report);
    if (isLast) return;
    start = performance.now();
  }
}

async function indexTexts(task: IndexTask, progress: Progress): Promise<void> {
  const { readTexts } = await import('./thread-texts.ts');
  parentPort?.postMessage(await readTexts(task, progress));
}

const data = workerData as ThreadData;
if ('inspect' in data) {
  // The listener keeps the thread alive, so that a module that never finishes loading meets the time limit.
  parentPort?.on('message', () => {});
  void inspectPlugin(data.inspect).then((inspection) => parentPort?.postMessage(inspection));
} else {
  const progress = new Progress(data.progress);
  parentPort?.on(
    'message',
    (task: Task | IndexTask) => void ('pages' in task ? indexTexts(task, progress) : read(task, progress)),
  );
}
