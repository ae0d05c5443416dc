import { getCrawl, logNotes, queryLinks, type Context } from '@crawlfleet/client';
import { parseListingOptions, pickColumns } from '@crawlfleet/export';
import { LINK_COLUMNS } from '@crawlfleet/model';
import type { Calls } from './calls.ts';
import type { Client } from './client.ts';
import { checkKeys, checkText } from './input.ts';
import { yieldRows } from './listing.ts';
import type { LinksOptions } from './options.ts';

export function linksMethod(context: Context, calls: Calls): Client['links'] {
  async function* links(name: string, options: LinksOptions = {}): AsyncGenerator<object, void, undefined> {
    checkKeys(options, ['to', 'from', 'columns', 'signal']);
    const { columns } = parseListingOptions(options, LINK_COLUMNS, 'jsonl');
    const onNote = logNotes(context.log, name);
    yield* yieldRows(
      calls,
      async (signal) => {
        const query = await queryLinks(context, await getCrawl(context, checkText('name', name)), options);
        return pickColumns(query.read({ columns, signal, onNote }), columns);
      },
      options.signal,
    );
  }
  return links as Client['links'];
}
