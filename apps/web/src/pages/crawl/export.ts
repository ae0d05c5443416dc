import type { CrawlReport } from '@crawlfleet/client';
import { EXPORT_FORMATS } from '@crawlfleet/model';
import { html, type Html } from '../html.ts';
import { card, crawlPath, options } from '../parts.ts';

export function exportCard({ name }: CrawlReport): Html {
  const formats = Object.entries(EXPORT_FORMATS).map(([format, { label }]): [string, string] => [format, label]);
  return card(
    'Export',
    html`<form class="row" action="/api${crawlPath(name, '/export')}">
      <label class="grows"
        >Format
        <select name="format">
          ${options(formats, 'csv')}
        </select></label
      ><button>Download</button>
    </form>`,
  );
}
