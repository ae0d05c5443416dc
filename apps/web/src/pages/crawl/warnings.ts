import { webhookWarnings, type Crawl, type CrawlReport } from '@crawlfleet/client';
import { html, type Content } from '../html.ts';
import { card, withInlineCode } from '../parts.ts';

/** Without the webhook's, which has a card of its own. */
export function warningCards(crawl: Crawl, { warnings, webhook }: CrawlReport): Content {
  const ofWebhook = webhookWarnings(crawl, webhook);
  return warnings
    .filter((warning) => !ofWebhook.includes(warning))
    .map((warning) => card('Warning', html`<p>${withInlineCode(warning)}</p>`));
}
