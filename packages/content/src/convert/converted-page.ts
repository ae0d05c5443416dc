import { servedNameOf, formatSize, maxSizeOf, type Problem } from '@crawlfleet/model';
import type { Body } from '@crawlfleet/reader';
import { escapeHtml, type Conversion } from './conversion.ts';

/** A document as an HTML page. */
export interface ConvertedPage {
  markup: string;
  note: Problem | undefined;
}

/** What programs put there when the author gave none. */
const PLACEHOLDER_TITLE =
  /^(?:untitled|unknown|title|no title|(?:document|presentation|book|slide) ?\d*|powerpoint presentation)?$|^microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|qxd|odt|rtf|xlsx?|pptx?)$/i;

export function pageOf(body: Body, { html, title = '', lang = '', author, created, note }: Conversion): ConvertedPage {
  const heading = /<h(\d)[^>]*>(.{1,2000}?)<\/h\1>/s.exec(html.slice(0, 20_000))?.[2];
  const name = PLACEHOLDER_TITLE.test(title.trim())
    ? heading
        ?.replaceAll('<br>', ' ')
        .replaceAll('<sup>', '^')
        .replace(/<[^>]*>/g, '') || escapeHtml(servedNameOf(body.capture))
    : escapeHtml(title);
  const head = `<!doctype html><html${lang && ` lang="${escapeHtml(lang)}"`}>${name && `<title>${name}</title>`}`;
  const meta = Object.entries({ author, date: created }).map(([key, value]) =>
    value ? `<meta name="${key}" content="${escapeHtml(value)}">` : '',
  );
  return { markup: `${head}${meta.join('')}<body>${html}`, note: body.truncated ? cutNote(body, html) : note };
}

function cutNote({ settings, capture }: Body, html: string): Problem {
  const size = maxSizeOf(settings, capture);
  const flag = size === settings.maxSize ? '--max-size' : '--max-document-size';
  const result = html === '' ? 'it could not be read' : 'some of its text may be missing';
  const how = capture.truncated ? 'cut' : 'damaged in transfer or cut';
  return { code: 'cut', message: `The document was ${how} at ${formatSize(size)} (${flag}), so ${result}.` };
}
