import type { CrawlReport } from '@crawlfleet/client';
import { readableHost } from '@crawlfleet/url';
import { html, type Content } from './html.ts';
import { hostPath } from './list-parts.ts';
import { action, ACTIONS_HEADING, card, cells, muted, table, time } from './parts.ts';

export function closedHostsCard(
  { name, state }: Pick<CrawlReport, 'name' | 'state'>,
  hosts: CrawlReport['closedHosts'],
): Content {
  const rows = hosts.map(({ host, until }) => {
    const link = html`<a href="${hostPath(name, host)}">${readableHost(host)}</a>`;
    const question = `${host} asked to be left alone. Let all crawls send it requests again?`;
    return html`<tr id="closed-${host}">
      ${cells(link, time(until), state !== 'cancelled' && action(name, 'retry', 'Open and retry', { host }, question))}
    </tr>`;
  });
  const help =
    'A site asked for no requests until this time, so its URLs fail without one. Retry them after that, or open the host now if it did not mean it.';
  return (
    rows.length > 0 &&
    card('Closed by Retry-After', muted(help), table('Closed hosts', ['Host', 'Until', ACTIONS_HEADING], rows))
  );
}
