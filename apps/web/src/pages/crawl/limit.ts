import type { CrawlReport } from '@crawlfleet/client';
import { counted, flagOf, isTrouble, SETTINGS } from '@crawlfleet/model';
import { html, type Content } from '../html.ts';
import { crawlPath } from '../parts.ts';
import { textOf } from '../settings/read-fields.ts';

/** Offers to go on, for a crawl that a limit stopped. */
export function limitForm({ name, reason, pending, settings }: CrawlReport): Content {
  if (reason === null || isTrouble(reason)) return null;
  const limit = textOf(settings[reason]);
  return html`<form id="go-on-${reason}" class="card" method="post" action="${crawlPath(name, '/go-on')}">
    <p>
      The crawl stopped at <code>${flagOf(reason)}</code>${limit && `, which is ${limit}`}, with
      ${counted(pending, 'URL')} still to fetch.
    </p>
    <div class="row">
      <label>${SETTINGS[reason].label} <input name="${reason}" placeholder="No limit" autocomplete="off" /></label>
      <button class="primary">Go on</button>
    </div>
  </form>`;
}
