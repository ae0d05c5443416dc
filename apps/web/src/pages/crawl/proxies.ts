import type { CrawlReport } from '@crawlfleet/client';
import { formatCount } from '@crawlfleet/model';
import { html, type Content } from '../html.ts';
import { card, cells, crawlPath, muted, table, time, withInlineCode } from '../parts.ts';

const MAX_SHOWN = 20;

export function proxiesCard({ name, settings, deadProxies }: CrawlReport): Content {
  const pool = [settings['proxy'] ?? []].flat().map(String);
  if (pool.length === 0) return null;
  const deaths = new Map(deadProxies.map((death) => [death.position, death]));
  const shown = [...pool.entries()].filter(([position]) => position < MAX_SHOWN || deaths.has(position));
  const rows = shown.map(([position, proxy]) => {
    const death = deaths.get(position);
    const badge = death ? html`<span class="badge failed">dead</span>` : html`<span class="badge">no fault seen</span>`;
    return html`<tr id="proxy-${position}">
      <td class="wraps">${proxy}</td>
      ${cells(badge, time(death?.since ?? null))}
      <td class="wraps">${death && withInlineCode(death.sentence)}</td>
    </tr>`;
  });
  const others = pool.length - shown.length;
  return card(
    'Proxies',
    table('Proxies', ['Proxy', 'Now', 'Since', 'Cause'], rows),
    muted(
      html`${others > 0 && `No fault was seen in the other ${formatCount(others)}.`} Each host keeps to one proxy, and
        moves to another while that is dead. <a href="${crawlPath(name, '/settings')}">Change the proxies</a>`,
    ),
  );
}
