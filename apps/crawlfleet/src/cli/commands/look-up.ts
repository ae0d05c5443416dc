import {
  DEFAULT_SEARCH_LIMIT,
  describeUrl,
  search as searchCrawls,
  type SearchOptions,
  type SearchResults,
} from '@crawlfleet/client';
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
    const { limit = DEFAULT_SEARCH_LIMIT } = flags;
    let shown = 0;
    const show = ({ results }: SearchResults): void => {
      for (const result of results) {
        const fragment = result.sectionUrl?.slice(result.url.length) ?? '';
        if (flags.json) sayJson(result);
        else say(result.title || '(no title)', `  ${result.readableUrl}${fragment}`, ...snippetLines(result));
      }
      shown += results.length;
    };
    let found = await searchCrawls(context, words.join(' '), flags);
    const { correctedQuery, hint } = found;
    if (correctedQuery !== null) warn(`Spelling corrected. Searched for: ${correctedQuery}`);
    show(found);
    // The command has no cursor to offer, so it goes on by itself.
    const goesOn = found.isCutShort && shown < limit;
    if (goesOn && !flags.json) warn('Many pages have these words. Checking the rest of them…');
    while (found.isCutShort && found.next !== null && shown < limit) {
      found = await searchCrawls(context, words.join(' '), { ...flags, limit: limit - shown, cursor: found.next });
      show(found);
    }
    if (flags.json) return;
    if (hint !== null) warn(hint);
    if (goesOn && shown === 0) warn('Nothing matches.');
    if (found.next !== null) warn(`There ${found.isCutShort ? 'may be' : 'are'} more; raise --limit to see them.`);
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
