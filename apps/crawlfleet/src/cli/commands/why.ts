import { whyUrl, type Why } from '@crawlfleet/client';
import { readableUrl } from '@crawlfleet/url';
import { commandFor, withCrawl, type GlobalFlags } from '../connection.ts';
import { say, sayJson } from '../terminal.ts';

const indented = (line: string): string => `  ${line}`;

function linesOf(why: Why): string[] {
  const { urlCharset, outcome, code, sentence, chain, twin, destination, notInSearch, obstacles, advice } = why;
  const lines = [`${why.readableUrl}: ${outcome.replace('_', ' ')}${code ? ` (${code})` : ''}`, indented(sentence)];
  if (twin) return [...lines, ...linesOf(twin)];
  if (destination) lines.push(`It ends at ${destination.readableUrl}`, indented(destination.sentence));
  if (notInSearch) lines.push(indented(notInSearch.message));
  if (chain.length === 1) lines.push('It is a seed.');
  if (chain.length > 1) lines.push('Reached by:', ...chain.map((each) => indented(readableUrl(each, urlCharset))));
  if (obstacles.length > 1) lines.push('In its way:', ...obstacles.map(({ message }) => indented(message)));
  return [...lines, ...advice.flatMap((each) => [each.sentence, indented(each.command)])];
}

export function why(name: string, typed: string, flags: GlobalFlags & { json?: boolean }): Promise<void> {
  return withCrawl(flags, name, async (context, crawl) => {
    const answer = await whyUrl(context, crawl, typed, (words) => commandFor(flags, ...words));
    return flags.json ? sayJson(answer) : say(...linesOf(answer));
  });
}
