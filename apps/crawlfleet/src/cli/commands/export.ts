import { writeExport } from '@crawlfleet/client';
import { parseExportOptions, type ExportInput } from '@crawlfleet/export';
import { counted, UsageError } from '@crawlfleet/model';
import { withCrawl, type GlobalFlags } from '../connection.ts';
import { warn } from '../terminal.ts';

export function exportCrawl(name: string, flags: GlobalFlags & ExportInput & { output?: string }): Promise<void> {
  const output = flags.output === '-' ? undefined : flags.output;
  return withCrawl(flags, name, async (context, crawl) => {
    const options = parseExportOptions(flags, crawl.settings);
    const { format } = options;
    if (output === undefined && (format === 'files' || (format === 'warc' && process.stdout.isTTY))) {
      throw new UsageError('no_output', `Name the ${format === 'files' ? 'folder' : 'file'} to write to.`, 'output');
    }
    const { missing } = await writeExport({ ...context, crawl }, options, output ?? process.stdout);
    if (missing > 0) warn(`The bytes of ${counted(missing, 'page')} are no longer stored, and were left out.`);
  });
}
