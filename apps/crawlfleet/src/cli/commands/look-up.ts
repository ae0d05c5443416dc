import { UsageError } from '@crawlfleet/model';
import { requireCrawl, searchPages, whyUrl } from '@crawlfleet/store';
import { parseSeed, readableUrl, urlParts } from '@crawlfleet/url';
import { connected, withCrawl, type ConnectionOptions } from '../connection.ts';
import { say, sayJson, table, warn } from '../terminal.ts';

type Json = { json?: boolean };

export function search(
  words: string[],
  flags: ConnectionOptions & Json & { crawl?: string; host?: string; limit: number },
): Promise<void> {
  return connected(flags, {}, async ({ database }) => {
    const crawlId = flags.crawl === undefined ? undefined : (await requireCrawl(database, flags.crawl)).id;
    const { results, next } = await searchPages(database, {
      query: words.join(' '),
      crawlId,
      host: flags.host,
      limit: flags.limit,
    });
    for (const result of results) {
      if (flags.json) sayJson(result);
      else say(result.title || '(no title)', `  ${result.readableUrl}`);
    }
    if (flags.json) return;
    if (results.length === 0) warn('No title or URL matches.');
    if (next !== null) warn('There are more; raise --limit to see them.');
  });
}

export function why(name: string, typed: string, flags: ConnectionOptions & Json): Promise<void> {
  return withCrawl(flags, name, async ({ database }, crawl) => {
    const answer = await whyUrl(database, crawl, typed);
    if (flags.json) return sayJson(answer);
    const { verdict, code, sentence, chain } = answer;
    say(`${readableUrl(answer.url)}: ${verdict.replace('_', ' ')}${code ? ` (${code})` : ''}`, `  ${sentence}`);
    if (chain.length === 1) say('It is a seed.');
    if (chain.length > 1) say('Reached by:', ...chain.map((each) => `  ${readableUrl(each)}`));
  });
}

export function url(typed: string, { json }: Json): void {
  const normal = parseSeed(typed);
  if (typeof normal !== 'string') throw new UsageError(normal.code, normal.message);
  const parts = urlParts(normal);
  if (json) return sayJson(parts);
  const { parameters, readableHost, ...rest } = parts;
  const host = readableHost === parts.host ? parts.host : `${parts.host} (${readableHost})`;
  const rows = Object.entries({ ...rest, host }).flatMap(([name, value]) =>
    value === null ? [] : [[name, String(value)]],
  );
  say(...table([...rows, ...parameters.map(([name, value]) => ['parameter', `${name} = ${value}`])]));
}
