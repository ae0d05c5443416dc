import { writeExport, type ExportResult } from '@crawlfleet/client';
import { DUPLICATE, parseExportOptions, prepareExport, type PageNote, type RawExportInput } from '@crawlfleet/export';
import { counted, EXPORT_FORMATS, hasExtensionOf, UsageError } from '@crawlfleet/model';
import { commandFor, withCrawl, type GlobalFlags } from '../connection.ts';
import { keepHeapSmall, optimizeLess, optimizeWasmLate } from '../v8-flags.ts';
import { cleaningUpOnSignal } from '../signals.ts';
import { warn } from '../terminal.ts';

/** For each code. A crawl may hold a million images, or have dropped all of its bytes. */
const MAX_NAMED_PAGES = 20;

export function exportCrawl(name: string, flags: GlobalFlags & RawExportInput & { output?: string }): Promise<void> {
  keepHeapSmall();
  optimizeWasmLate();
  prepareExport(flags);
  const output = flags.output === '-' ? undefined : flags.output;
  return withCrawl(flags, name, async (context, crawl) => {
    const options = parseExportOptions(flags, crawl.settings, output);
    if (options.wanted || options.unique) optimizeLess();
    const { shape, extension } = EXPORT_FORMATS[options.format];
    if (output === undefined && (shape === 'folder' || (shape === 'binary' && process.stdout.isTTY))) {
      throw new UsageError('no_output', `Name the ${shape === 'folder' ? 'folder' : 'file'} to write to.`, 'output');
    }
    if (options.items?.isPageAnItem && crawl.settings.extract.length === 0)
      warn(`Items come from --plugin or --extract, and ${name} has neither.`);
    let outage: string | null = null;
    const onOutage = (message: string | null): void => {
      if (message !== null && message !== outage) warn(`${message} Waiting for it.`);
      outage = message;
    };
    const counts = new Map<string, number>();
    const onNote = ({ url, code, message }: PageNote): void => {
      if (code === DUPLICATE) return;
      const count = (counts.get(code) ?? 0) + 1;
      counts.set(code, count);
      if (count <= MAX_NAMED_PAGES) warn(`${url}: ${code}: ${message}`);
    };
    const write = (signal?: AbortSignal): Promise<ExportResult> =>
      writeExport({ ...context, crawl, onOutage, onNote, signal }, options, output ?? process.stdout);
    const { missing, duplicates } = await (output === undefined || options.follow
      ? write()
      : cleaningUpOnSignal(write));
    const isGzipped = extension.endsWith('.gz');
    if (output !== undefined && hasExtensionOf(options.format, output) && /\.gz$/i.test(output) !== isGzipped) {
      warn(`${output} is ${isGzipped ? '' : 'not '}gzipped, so its name should end in .${extension}.`);
    }
    for (const [code, count] of counts) {
      const column =
        code === 'data_error' ? 'page.dataError' : options.wanted && options.format !== 'chunks' && 'contentNote';
      const where = column ? ` The column ${column} tells of each.` : '';
      if (count > MAX_NAMED_PAGES)
        warn(`Not named here: ${counted(count - MAX_NAMED_PAGES, 'more page')} with ${code}.${where}`);
    }
    if (duplicates) {
      const how = flags.unique ? '' : ' --no-unique keeps every page.';
      warn(
        `Left out ${counted(duplicates, 'duplicate')}.${how} To see why: ${commandFor(flags, 'report', name, 'duplicates')}`,
      );
    }
    if (missing > 0) warn(`The bytes of ${counted(missing, 'page')} are no longer stored, and were left out.`);
  });
}
