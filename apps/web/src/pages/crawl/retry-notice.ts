import type { RetryOutcome } from '@crawlfleet/client';
import { counted, formatCount } from '@crawlfleet/model';

function phraseOf({ state, codes, urls }: RetryOutcome): string {
  const were = urls === 1 ? 'was' : 'were';
  const what = { failed: 'failed again', blocked: `${were} blocked again`, fetched: `${were} fetched` }[state];
  return `${formatCount(urls)} ${what}${codes.length > 0 ? ` (${codes.join(', ')})` : ''}`;
}

export function retryNotice(retried: number, outcomes: RetryOutcome[]): string {
  if (retried === 0) return 'Nothing was queued: there is no such failure to retry.';
  const urls = counted(retried, 'URL');
  const phrases = outcomes.map(phraseOf).join(', ');
  const settled = outcomes.reduce((sum, outcome) => sum + outcome.urls, 0);
  if (settled >= retried) return `Retried ${urls}: ${phrases}.`;
  return `Queued ${urls} again. ${settled > 0 ? `In the first moments, ${phrases}.` : 'There was no outcome yet.'}`;
}

export function leftAloneNotice(codes: string[]): string[] {
  if (codes.length === 0) return [];
  return [
    `URLs that were blocked on purpose were left alone (${codes.join(', ')}).`,
    'To retry those, choose their code under Failures by cause.',
  ];
}
