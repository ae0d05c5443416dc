import type { CrawlReport } from '@crawlfleet/client';
import { html, type Html } from '../html.ts';
import { card, crawlPath, muted } from '../parts.ts';

/** `refused` is the text of a list that was not taken. */
export function seedsCard({ name, state }: CrawlReport, refused: string | undefined): Html {
  if (state === 'cancelled')
    return card('Seeds', muted('A cancelled crawl takes none until a recrawl starts it again.'));
  return card(
    'Seeds',
    html`<form
      id="add-seeds"
      class="row"
      method="post"
      action="${crawlPath(name, '/seeds')}"
      ${refused !== undefined && html`data-edited`}
    >
      <label class="grows">One URL a line <textarea name="seeds" rows="1" required>${refused}</textarea></label
      ><button>Add seeds</button>
    </form>`,
  );
}
