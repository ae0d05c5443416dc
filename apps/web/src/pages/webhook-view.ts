import type { CrawlReport, WebhookDeliveries } from '@crawlfleet/client';
import { counted, formatSize } from '@crawlfleet/model';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { crawlHeading } from './list-parts.ts';
import { action, card, cells, crawlPath, facts, muted, table, withInlineCode } from './parts.ts';

type Status = NonNullable<CrawlReport['webhook']>;

const isWaiting = ({ undelivered }: Status): boolean => undelivered.events + undelivered.changes > 0;

/** Attempts are seconds apart. */
const exactTime = (iso: string): Html => html`<time datetime="${iso}">${iso.slice(0, 19).replace('T', ' ')} UTC</time>`;

const causeOf = ({ code, sentence }: NonNullable<Status['error']>): Content => withInlineCode(`${code}: ${sentence}`);

function badge(status: Status): Html {
  if (status.stopped) return html`<span class="badge failed">stopped</span> Nothing is sent until you press Redeliver.`;
  if (status.error) return html`<span class="badge failed">failing</span>`;
  return isWaiting(status)
    ? html`<span class="badge queued">sending</span>`
    : html`<span class="badge done">up to date</span>`;
}

function summary(status: Status): Html {
  const { url, delivered, undelivered, failures, error, nextAttemptAt } = status;
  const more = undelivered.changes > 0 && `, and ${counted(undelivered.changes, 'change')} in no event yet`;
  return facts([
    ['Receiver', url],
    ['Now', badge(status)],
    ['Delivered', counted(delivered, 'event')],
    ['Undelivered', isWaiting(status) && [counted(undelivered.events, 'event'), more]],
    ['Last failure', error && [causeOf(error), failures > 1 && ` ${counted(failures, 'attempt')} in a row failed.`]],
    ['Next attempt', error && nextAttemptAt && exactTime(nextAttemptAt)],
  ]);
}

const redeliverButton = (crawl: string, status: Status): Content =>
  (status.stopped || status.error !== null) && action(crawl, 'redeliver', 'Redeliver');

/** For a crawl's page. */
export function webhookCard({ name, webhook }: CrawlReport): Content {
  const link = html`<a class="button" href="${crawlPath(name, '/webhook')}">Deliveries</a>`;
  return (
    webhook && card('Webhook', summary(webhook), html`<div class="row">${redeliverButton(name, webhook)}${link}</div>`)
  );
}

function waitingCard({ waiting, undelivered }: WebhookDeliveries): Content {
  const rows = waiting.map(
    ({ id, type, bytes }) =>
      html`<tr id="event-${id}">
        ${cells(type, html`<code>${id}</code>`, formatSize(bytes))}
      </tr>`,
  );
  const some =
    undelivered.events > rows.length &&
    ` These are the first ${rows.length} of ${counted(undelivered.events, 'event')}.`;
  const help = muted(['They are sent in this order, each once the one before it is delivered.', some]);
  return (
    rows.length > 0 && card('Undelivered events', help, table('Undelivered events', ['Event', 'ID', 'Size'], rows))
  );
}

function attemptsCard({ attempts }: WebhookDeliveries): Html {
  const rows = attempts.map(({ at, id, type, error }) => {
    const result = error
      ? html`<span class="badge failed">failed</span>`
      : html`<span class="badge done">delivered</span>`;
    return html`<tr id="attempt-${at}">
      ${cells(exactTime(at), type, id && html`<code>${id}</code>`, result)}
      <td class="wraps">${error && causeOf(error)}</td>
    </tr>`;
  });
  const list = table('Attempts', ['When', 'Event', 'ID', 'Result', 'Cause'], rows);
  return card('The last attempts', rows.length > 0 ? list : muted('Nothing has been sent yet.'));
}

export function webhookView(crawl: string, deliveries: WebhookDeliveries | null): View {
  const settings = html`<a class="button" href="${crawlPath(crawl, '/settings')}">Settings</a>`;
  const buttons = html`<div class="row">${deliveries && redeliverButton(crawl, deliveries)}${settings}</div>`;
  const cards = deliveries
    ? [card('Webhook', summary(deliveries)), waitingCard(deliveries), attemptsCard(deliveries)]
    : muted('This crawl has no webhook. You can give it one in its settings.');
  const body = html`<div id="deliveries" class="stack" data-live>
    ${crawlHeading(crawl, 'Deliveries', buttons)} ${cards}
  </div>`;
  return { title: `Deliveries of ${crawl}`, section: '/', body };
}
