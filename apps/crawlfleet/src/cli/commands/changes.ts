import { once } from 'node:events';
import { changeBytes } from '@crawlfleet/client';
import { openChanges } from '@crawlfleet/export';
import { counted, harmless, harmlessJson, UsageError, type ChangeFilter, type ChangeLine } from '@crawlfleet/model';
import { commandFor, withCrawl, type GlobalFlags } from '../connection.ts';
import { warn } from '../terminal.ts';

type Flags = GlobalFlags & ChangeFilter & { json?: boolean; since?: string; before?: string; after?: string };

async function write(output: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(output)) await once(process.stdout, 'drain');
}

function textOf({ change, url, at, cursor, diff, diffNote }: ChangeLine): string {
  const lines = [`${change} ${url}`, `  ${at}  ${cursor}`, diffNote && `  ${diffNote}`, diff?.replace(/\n$/, '')];
  return harmless(`${lines.filter(Boolean).join('\n')}\n\n`);
}

export function changes(name: string, flags: Flags): Promise<void> {
  const { json, since, before, after, change, contains, lastRecrawl } = flags;
  const wanted = before ?? after;
  const options = { since, change, contains, lastRecrawl };
  if (
    wanted !== undefined &&
    [json, before, after, ...Object.values(options)].filter((flag) => flag !== undefined).length > 1
  )
    throw new UsageError('bad_setting', '--before or --after writes the bytes of one version, so give it alone.');
  return withCrawl(flags, name, async (context, crawl) => {
    const source = { ...context, crawl };
    if (wanted !== undefined) {
      const bytes = await changeBytes(source, wanted, before === undefined ? 'after' : 'before');
      // A terminal would act on what a site has put in them.
      return write(process.stdout.isTTY ? harmless(Buffer.from(bytes).toString()) : bytes);
    }
    let count = 0;
    for await (const line of await openChanges(source, options)) {
      count += 1;
      await write(json ? harmlessJson(`${JSON.stringify(line)}\n`) : textOf(line));
    }
    if (json) return;
    warn(`${counted(count, 'change')}.`);
    if (crawl.round === 0) warn(`Only a recrawl finds changes: ${commandFor(flags, 'recrawl', crawl.name)}`);
  });
}
