import { loadMainContent } from '@crawlfleet/content';
import type { Capture, ParsedPage } from '@crawlfleet/model';
import { decodePage, shortHash, type ReadSettings } from '@crawlfleet/reader';

/** With `--content` or `--drop`, a recrawl compares the content that they leave, and not all the visible text. */
export async function applyContentHash(page: ParsedPage, capture: Capture, settings: ReadSettings): Promise<void> {
  const { content, drop } = settings;
  const decoded = content !== null || drop.length > 0 ? decodePage(capture, settings) : null;
  if (decoded === null) return;
  const { mainContent } = await loadMainContent();
  const { text = '' } = mainContent(decoded.html, capture.url, ['text'], { content, drop, isXhtml: decoded.isXhtml });
  page.textHash = shortHash(`${page.title ?? ''}\n${text.replace(/\s+/g, '')}`);
}
