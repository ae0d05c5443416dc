import type { CrawlReport, CrawlStatus } from '@crawlfleet/client';
import { CHANGES, counted, formatCount, formatSize, reasonPhrase, URL_STATES } from '@crawlfleet/model';

const MAX_SHOWN = 5;

const RULES: Record<string, string> = {
  out_of_scope: 'by --scope',
  excluded: 'by --exclude',
  not_included: 'by --include',
  max_depth: 'by --max-depth',
  repeating_path: 'for a repeating path',
  sign_out_link: 'by --skip-links (sign out)',
  action_link: 'by --skip-links (action)',
  nofollow_link: 'by --skip-links (nofollow)',
  repeating_query: 'for a repeating query',
  strip_param: 'by --strip-param',
  alias: 'as aliases by www. or scheme (--keep-aliases)',
  assets_off: 'without --assets',
  nested_too_deep: 'for nesting too deep',
};

function largest(counts: Record<string, number>, label: (key: string) => string): string {
  const sorted = Object.entries(counts).sort(([, one], [, other]) => other - one);
  const shown = sorted.slice(0, 8).map(([key, count]) => `${formatCount(count)} ${label(key)}`);
  return shown.join(', ') + (sorted.length > shown.length ? ', ...' : '');
}

function some<Item>(items: Item[], line: (item: Item) => string): string[] {
  return [
    ...items.slice(0, MAX_SHOWN).map(line),
    ...(items.length > MAX_SHOWN ? ['More are in `status --json`.'] : []),
  ];
}

export function countsLine({ counts, changes: { unreachable } }: CrawlStatus): string {
  const shown = ['done' as const, ...URL_STATES.filter((state) => state !== 'done' && counts[state] > 0)];
  const note = (state: string): string =>
    state === 'done' && unreachable > 0 ? ` (${formatCount(unreachable)} now unreachable)` : '';
  return shown.map((state) => `${formatCount(counts[state])} ${state}${note(state)}`).join(', ');
}

export function stateOf({ state, reason }: Pick<CrawlStatus, 'state' | 'reason'>): string {
  return reason ? `${state} ${reasonPhrase(reason)}` : state;
}

export function pluginLines({ plugin, pluginMissing, dataErrors }: CrawlStatus): string[] {
  if (plugin === null) return dataErrors > 0 ? [`Incomplete: ${counted(dataErrors, 'record')} (see dataError)`] : [];
  const failures = dataErrors > 0 ? `; ${counted(dataErrors, 'record')} failed or cut (see dataError)` : '';
  return [`Plug-in: ${plugin}${pluginMissing ? ', which no running parser has' : ''}${failures}`];
}

function renderLines({ state, rendered, awaitingRender, renderFailures, truncatedRenders }: CrawlStatus): string[] {
  if (rendered + awaitingRender + renderFailures === 0) return [];
  const fate = state === 'running' || state === 'paused' ? 'waiting for a browser' : 'not rendered before the end';
  const waiting = awaitingRender > 0 ? `; ${formatCount(awaitingRender)} ${fate}` : '';
  const failures =
    renderFailures > 0 ? `; ${formatCount(renderFailures)} kept plain after a failure (see \`why\`)` : '';
  const cut =
    truncatedRenders > 0
      ? `; ${formatCount(truncatedRenders)} cut short at a limit (see \`truncated\` and \`why\`)`
      : '';
  return [`Rendered: ${counted(rendered, 'page')}${cut}${waiting}${failures}`];
}

function clickLines({ clicks }: CrawlStatus): string[] {
  return clicks.flatMap(({ selector, clicked, notClicked }) => {
    if (clicked > 0) return `Clicked: ${selector} on ${counted(clicked, 'page')}`;
    if (notClicked === 0) return `Not clicked: ${selector}, since no page has been rendered with it`;
    return `Not clicked: ${selector} matched nothing visible and enabled on ${counted(notClicked, 'rendered page')}`;
  });
}

function kindLine(name: string, counts: Record<string, number>): string[] {
  const shown = Object.entries(counts).filter(([, count]) => count > 0);
  return shown.length > 0
    ? [`${name}: ${shown.map(([state, count]) => `${formatCount(count)} ${state}`).join(', ')}`]
    : [];
}

function kindLines({ assets, externals: { skipped: answered, ...others } }: CrawlStatus): string[] {
  return [...kindLine('Assets', assets), ...kindLine('External links', { answered, ...others })];
}

/** The cause of what is undelivered is among the warnings. */
export function webhookLines({ webhook }: CrawlReport): string[] {
  if (!webhook) return [];
  const { events, changes } = webhook.undelivered;
  const parts = [
    `${counted(webhook.delivered, 'event')} delivered`,
    events > 0 && `${formatCount(events)} undelivered`,
    changes > 0 && `${counted(changes, 'more change')} to send`,
    webhook.stopped && 'stopped',
  ];
  return [`Webhook: ${parts.filter(Boolean).join(', ')}`];
}

/** What `status` and the end of a crawl both say. */
export function factLines(status: CrawlReport): string[] {
  const { errors, leftOut, changes, refusedLinks } = status;
  const changed = CHANGES.map((change) => `${formatCount(changes[change])} ${change}`);
  if (status.notRevisited > 0) changed.push(`${formatCount(status.notRevisited)} now left out`);
  return [
    `${countsLine(status)}; ${counted(status.hosts, 'host')}, ${formatSize(status.storedBytes)} stored`,
    ...kindLines(status),
    ...(status.round > 0 ? [`Recrawl: ${changed.join(', ')}`] : []),
    ...(Object.keys(errors).length > 0 ? [`Errors: ${largest(errors, (code) => code)}`] : []),
    ...(Object.keys(leftOut).length > 0 ? [`Left out: ${largest(leftOut, (rule) => RULES[rule] ?? rule)}`] : []),
    ...renderLines(status),
    ...clickLines(status),
    ...pluginLines(status),
    ...webhookLines(status),
    ...(refusedLinks > 0 ? [`Refused: ${counted(refusedLinks, 'link')} past the limits on URLs and host names`] : []),
    ...some(status.setAside, ({ origin, code, sentence }) =>
      code === 'site_away' || code === 'signed_out'
        ? `${sentence} Its URLs stay queued.`
        : `Circuit breaker open: ${origin} (${code})`,
    ),
    ...some(status.deadProxies, ({ proxy, sentence }) => `Dead proxy: ${proxy}. ${sentence}`),
    ...some(status.traps, ({ pattern, host }) => `Trap: ${pattern} (\`unban ${host}\` lifts it)`),
    ...some(status.bans, (host) => `Banned: ${host}`),
  ];
}
