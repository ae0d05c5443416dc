import { MAX_HOSTS_COUNTED, type Bottleneck, type CrawlStatus, type Flow, type Stage } from '@crawlfleet/client';
import { counted, formatCount, type Role } from '@crawlfleet/model';
import { html, type Content, type Html } from './html.ts';
import { card, muted, stateBadge, withInlineCode } from './parts.ts';

interface StageFacts {
  stage: Stage;
  title: string;
  depth: [count: string, of: string];
  rate: [perSecond: number, of: string];
  note: Content;
}

const isAlert = ({ kind }: Bottleneck): boolean => kind === 'missing' || kind === 'trouble';
const hostCount = (count: number): string => formatCount(count) + (count >= MAX_HOSTS_COUNTED ? '+' : '');
const absent = (text: string): Html => html`<strong class="absent">${text}</strong>`;

/** A crawl's state, which is a green "running" only while nothing is wrong. */
export function healthBadge(crawl: CrawlStatus, bottleneck: Bottleneck | undefined): Html {
  if (crawl.state !== 'running' || !bottleneck) return stateBadge(crawl);
  if (isAlert(bottleneck)) return html`<span class="badge failed">${crawl.rate > 0 ? 'held up' : 'stalled'}</span>`;
  return bottleneck.kind === 'errors' ? html`<span class="badge blocked">retrying</span>` : stateBadge(crawl);
}

function staffOf({ workers }: Flow, role: Role): Content {
  const own = workers.filter((worker) => worker.role === role);
  if (own.length === 0) return absent('None running');
  const busy = own.reduce((sum, { load }) => sum + load.busy, 0) / own.length;
  return `${counted(own.length, 'worker')}, ${Math.round(100 * busy)}% busy`;
}

function stagesOf(flow: Flow): StageFacts[] {
  const { depths, urls, rates, workers } = flow;
  const hasScheduler = workers.some(({ role }) => role === 'scheduler');
  const browsers = workers.filter(({ renderCapacity }) => renderCapacity > 0).length;
  const rendering: StageFacts = {
    stage: 'browsers',
    title: 'Browsers',
    depth: [formatCount(depths.awaitingRender), 'to render'],
    rate: [rates.rendered, 'rendered'],
    note: browsers > 0 ? `On ${counted(browsers, 'fetcher')}` : absent('None running'),
  };
  return [
    {
      stage: 'frontier',
      title: 'Frontier',
      depth: [formatCount(urls.pending), 'queued'],
      rate: [rates.pending + rates.settled, 'added'],
      note: `Hosts not yet due: ${hostCount(depths.hostsWaiting)}`,
    },
    {
      stage: 'fetchQueue',
      title: 'Fetch queue',
      depth: [hostCount(depths.hostsReady), depths.hostsReady === 1 ? 'host ready' : 'hosts ready'],
      rate: [rates.batches, 'batches'],
      note: hasScheduler ? 'Fed by the scheduler' : absent('No scheduler'),
    },
    {
      stage: 'fetchers',
      title: 'Fetchers',
      depth: [formatCount(depths.hostsLeased), depths.hostsLeased === 1 ? 'host leased' : 'hosts leased'],
      rate: [rates.responses + rates.unanswered, 'requests'],
      note: staffOf(flow, 'fetcher'),
    },
    {
      stage: 'parseQueue',
      title: 'Parse queue',
      depth: [formatCount(Math.max(depths.backlog - urls.parsing, 0)), 'waiting'],
      rate: [rates.fetched, 'added'],
      note: null,
    },
    {
      stage: 'parsers',
      title: 'Parsers',
      depth: [formatCount(urls.parsing), 'being read'],
      rate: [rates.settled, 'recorded'],
      note: staffOf(flow, 'parser'),
    },
    ...(urls.usesBrowsers || depths.awaitingRender > 0 ? [rendering] : []),
  ];
}

function stageBox({ stage, title, depth, rate, note }: StageFacts, bottleneck: Bottleneck): Html {
  const isMarked = bottleneck.stage === stage;
  return html`<li id="stage-${stage}" class="${isMarked && (isAlert(bottleneck) ? 'marked bad' : 'marked')}">
    <h3>${title}</h3>
    <p><b>${depth[0]}</b> ${depth[1]}</p>
    <p>${Math.max(rate[0], 0).toFixed(1)} ${rate[1]}/s</p>
    ${note && muted(note)} ${isMarked && html`<span class="mark">Bottleneck</span>`}
  </li>`;
}

function verdict(bottleneck: Bottleneck): Html {
  const sentence = withInlineCode(bottleneck.sentence);
  if (isAlert(bottleneck)) return html`<p class="alarm" role="alert">${sentence}</p>`;
  return bottleneck.kind === 'errors' ? html`<p class="alarm mild" role="status">${sentence}</p>` : muted(sentence);
}

export function flowSection(flow: Flow): Html {
  const boxes = stagesOf(flow).map((stage) => stageBox(stage, flow.bottleneck));
  return card(
    'Flow',
    verdict(flow.bottleneck),
    html`<ol class="flow">
      ${boxes}
    </ol>`,
  );
}
