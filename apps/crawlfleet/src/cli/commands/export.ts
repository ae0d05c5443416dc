import { writeExport } from '@crawlfleet/client';
import { parseExportOptions, type RawExportInput } from '@crawlfleet/export';
import { counted, EXPORT_FORMATS, hasExtensionOf, UsageError } from '@crawlfleet/model';
import { withCrawl, type GlobalFlags } from '../connection.ts';
import { cleaningUpOnSignal } from '../signals.ts';
import { warn } from '../terminal.ts';

export function exportCrawl(name: string, flags: GlobalFlags & RawExportInput & { output?: string }): Promise<void> {
  const output = flags.output === '-' ? undefined : flags.output;
  return withCrawl(flags, name, async (context, crawl) => {
    const options = parseExportOptions(flags, crawl.settings, output);
    const { shape, extension } = EXPORT_FORMATS[options.format];
    if (output === undefined && (shape === 'folder' || (shape === 'binary' && process.stdout.isTTY))) {
      throw new UsageError('no_output', `Name the ${shape === 'folder' ? 'folder' : 'file'} to write to.`, 'output');
    }
    let outage: string | null = null;
    const onOutage = (message: string | null): void => {
      if (message !== null && message !== outage) warn(`${message} Waiting for it.`);
      outage = message;
    };
    const write = (signal?: AbortSignal): Promise<{ missing: number }> =>
      writeExport({ ...context, crawl, onOutage, signal }, options, output ?? process.stdout);
    const { missing } = await (output === undefined || options.follow ? write() : cleaningUpOnSignal(write));
    const isGzipped = extension.endsWith('.gz');
    if (output !== undefined && hasExtensionOf(options.format, output) && /\.gz$/i.test(output) !== isGzipped) {
      warn(`${output} is ${isGzipped ? '' : 'not '}gzipped, so its name should end in .${extension}.`);
    }
    if (missing > 0) warn(`The bytes of ${counted(missing, 'page')} are no longer stored, and were left out.`);
  });
}
