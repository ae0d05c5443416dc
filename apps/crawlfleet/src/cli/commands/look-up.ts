import { describeUrl, search as searchCrawls, type SearchOptions, type SearchResults } from '@crawlfleet/client';
import { connected, type GlobalFlags } from '../connection.ts';
import { say, sayJson, table, warn } from '../terminal.ts';

type Json = { json?: boolean };

function snippetLines({ snippet, snippetMatches }: SearchResults['results'][number]): string[] {
  if (snippet === null) return [];
  const cuts = [0, ...snippetMatches.flat()];
  return [`  ${cuts.map((from, at) => snippet.slice(from, cuts[at + 1])).join('**')}`];
}

export function search(words: string[], flags: GlobalFlags & Json & SearchOptions): Promise<void> {
  return connected(flags, {}, async (context) => {
    const { results, next, correctedQuery, hint } = await searchCrawls(context, words.join(' '), flags);
    if (correctedQuery !== null) warn(`Spelling corrected. Searched for: ${correctedQuery}`);
    for (const result of results) {
      if (flags.json) sayJson(result);
      else say(result.title || '(no title)', `  ${result.readableUrl}`, ...snippetLines(result));
    }
    if (flags.json) return;
    if (hint !== null) warn(hint);
    if (next !== null) warn('There are more; raise --limit to see them.');
  });
}

export function url(typed: string, { json }: Json): void {
  const parts = describeUrl(typed);
  if (json) return sayJson(parts);
  const { parameters, readableHost, ...rest } = parts;
  const host = readableHost === parts.host ? parts.host : `${parts.host} (${readableHost})`;
  const rows = Object.entries({ ...rest, host }).flatMap(([name, value]) =>
    value === null ? [] : [[name, String(value)]],
  );
  say(...table([...rows, ...parameters.map(([name, value]) => ['parameter', `${name} = ${value}`])]));
}
