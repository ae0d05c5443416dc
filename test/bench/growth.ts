import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { EXPORT_FORMAT_NAMES, EXPORT_FORMATS, REPORT_KINDS, type ExportFormat } from '@crawlfleet/model';
import { serveFlawedWeb } from './flawed-web.ts';
import { crawlfleet, FLAT_OUT, progress, rounded, type Bench, type Figures, type Scenario } from './harness.ts';

const FOLDER = 'exported';

function exportAs(format: ExportFormat) {
  return [
    'export',
    'c',
    '--format',
    format,
    ...(EXPORT_FORMATS[format].shape === 'folder' ? ['--output', FOLDER] : []),
  ];
}

/** Those that only read come first. */
const COMMANDS: Record<string, string[]> = {
  ...Object.fromEntries(EXPORT_FORMAT_NAMES.map((format) => [`export ${format}`, exportAs(format)])),
  ...Object.fromEntries(REPORT_KINDS.map((kind) => [`report ${kind}`, ['report', 'c', kind, '--json']])),
  reparse: ['reparse', 'c'],
  delete: ['delete', 'c', '--yes'],
};

async function countBytes(stdout: Readable) {
  let bytes = 0;
  for await (const piece of stdout) bytes += piece.length;
  return String(bytes);
}

function removeFolder(folder: string, pages: number) {
  const lines = fs.readFileSync(path.join(folder, 'index.csv'), 'utf8').trim().split('\n').length - 1;
  if (lines < pages) throw new Error(`The index of an export has ${lines} of ${pages} pages.`);
  fs.rmSync(folder, { recursive: true });
}

/** Crawls into new servers, and runs each command once. */
async function* measure(bench: Bench, size: number) {
  const query = await bench.servers();
  const { seeds, pages } = await serveFlawedWeb(bench, size);
  const crawl = await bench.crawl('c', seeds, [...FLAT_OUT, '--sitemaps']);
  const [{ count }] = await query(`SELECT count(*)::integer FROM pages WHERE state = 'done' AND title LIKE 'Page %'`);
  if (count !== pages) throw new Error(`The crawl has ${count} of ${pages} pages.`);
  progress(`crawled ${pages} pages in ${rounded(crawl.seconds)} s`);
  // Or autovacuum would do this beside whichever command runs a minute later.
  await query('VACUUM ANALYZE');
  for (const [name, args] of Object.entries(COMMANDS)) {
    const { seconds, megabytes, output } = await bench.run(crawlfleet(...args), countBytes);
    if (args.includes(FOLDER)) removeFolder(path.join(bench.folder, FOLDER), pages);
    else if (output === '0' && ['export', 'report'].includes(args[0])) throw new Error(`${name} wrote nothing.`);
    yield { name, seconds, megabytes, line: `${name}: ${rounded(seconds)} s, ${rounded(megabytes)} MB` };
  }
}

/** How the time and memory of commands grow with ten times the pages. */
export const growth: Scenario = async (bench) => {
  const size = bench.sized(10_000, 100);
  const small = new Map<string, { seconds: number; megabytes: number }>();
  for await (const result of measure(bench, size)) {
    small.set(result.name, result);
    progress(result.line);
  }
  const figures: Figures = {};
  for await (const { name, seconds, megabytes, line } of measure(bench, 10 * size)) {
    const before = small.get(name)!;
    const [time, memory] = [seconds / before.seconds, megabytes / before.megabytes];
    progress(`${line}; ${rounded(time)} times the time, ${rounded(memory)} times the memory`);
    Object.assign(figures, {
      [`${name}, s`]: `${rounded(before.seconds)} to ${rounded(seconds)}`,
      [`${name}, MB`]: `${rounded(before.megabytes)} to ${rounded(megabytes)}`,
      [`${name}, time ratio`]: time,
      [`${name}, memory ratio`]: memory,
    });
  }
  return figures;
};
