import { RobotsRules, type RobotsLine, type RuleLine } from './robots-rules.ts';

export interface Robots {
  /** The line that forbids a URL, given in its normal form, or null if it may be fetched. */
  disallows(url: string): RobotsLine | null;
  /** In milliseconds. It has no ceiling. */
  crawlDelay: number | null;
  /** As written, without repeats. */
  sitemaps: string[];
}

/** All the groups for one user agent, merged (RFC 9309 §2.2.1). */
interface Group {
  isNamed: boolean;
  rules: RuleLine[];
  crawlDelay: number | null;
}

// Beyond the RFC: real files misspell the names and leave out the colon, and their meaning is plain.
const RECORD = /^(?:(user[\s_-]?agent)|(allow)|(diss?all?[oa]w)|(crawl[\s_-]?delay)|(site-?map))(?:\s*[:：]|\s)/i;
// What editors and copying from a web page leave where a space was meant. `\s` covers the no-break space itself.
const STRAY_SPACE = /&nbsp;|[\u200b\u200e\u200f\u2060]/g;

/** Reads a robots.txt (RFC 9309) for one product token. Any text is valid: lines that mean nothing are skipped. */
export function parseRobots(text: string, token: string): Robots {
  const own: Group = { isNamed: false, rules: [], crawlDelay: null };
  const anyone: Group = { isNamed: false, rules: [], crawlDelay: null };
  const sitemaps = new Set<string>();
  // Only a rule ends a run of User-agent lines (§2.2.4), but a Crawl-delay is meant for the names just above it.
  const ruled = new Set<Group>();
  const delayed = new Set<Group>();
  let previous: 'agent' | 'rule' | 'delay' = 'rule';

  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = (written.split('#', 1)[0] ?? '').replace(STRAY_SPACE, ' ').trim();
    const [name, isAgent, isAllow, isDisallow, isDelay] = RECORD.exec(line) ?? [];
    if (name === undefined) continue;
    const value = line.slice(name.length).trim();
    if (isAgent) {
      if (previous === 'rule') ruled.clear();
      if (previous !== 'agent') delayed.clear();
      previous = 'agent';
      const agent = /^(?:[\w-]+|\*(?!\S))/.exec(value)?.[0].toLowerCase();
      if (agent !== '*' && agent !== token.toLowerCase()) continue;
      const group = agent === '*' ? anyone : own;
      group.isNamed = true;
      ruled.add(group);
      delayed.add(group);
    } else if (isAllow || isDisallow) {
      previous = 'rule';
      for (const group of ruled) group.rules.push({ line: index + 1, text: line, allows: !!isAllow, pattern: value });
    } else if (isDelay) {
      if (previous === 'agent') previous = 'delay';
      const delay = delayOf(value);
      if (delay !== null) for (const group of delayed) group.crawlDelay = Math.max(group.crawlDelay ?? 0, delay);
    } else if (value) {
      sitemaps.add(value);
    }
  }

  const group = own.isNamed ? own : anyone;
  const rules = new RobotsRules(group.rules);
  return { disallows: (url) => rules.disallows(url), crawlDelay: group.crawlDelay, sitemaps: [...sitemaps] };
}

function delayOf(value: string): number | null {
  const seconds = /^(?:\d+(?:[.,]\d*)?|\.\d+)(?=\s*(?:s|$))/i.exec(value)?.[0];
  if (seconds === undefined) return null;
  return Math.min(Math.round(Number(seconds.replace(',', '.')) * 1000), Number.MAX_SAFE_INTEGER);
}
