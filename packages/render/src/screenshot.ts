import { formatCount, formatDuration, messageOf, SCREENSHOT_TYPE, type Attachment } from '@crawlfleet/model';
import { MAX_SCREENSHOT_HEIGHT, MAX_SCREENSHOT_MS } from './limits.ts';
import type { Notes } from './notes.ts';
import type { PageReader } from './page-reader.ts';
import { VIEWPORT, type Tab } from './tab.ts';

const QUALITY = 85;

/** `scrolled` is the viewport where it is, and the others start at the page's top. A failure is only noted, since the DOM is worth keeping without it. */
export async function takeScreenshot(
  tab: Tab,
  reader: PageReader,
  notes: Notes,
  area: 'page' | 'viewport' | 'scrolled',
): Promise<Attachment | undefined> {
  const late = new Error(`it took more than ${formatDuration(MAX_SCREENSHOT_MS)}`);
  const timer = setTimeout(() => tab.close(late), MAX_SCREENSHOT_MS);
  try {
    const pageHeight = area === 'scrolled' ? 0 : await reader.scrollToTop();
    const height = Math.max(area === 'page' ? pageHeight : 0, VIEWPORT.height);
    const y = area === 'scrolled' ? await reader.scrollTop() : 0;
    const { data } = await tab.session.send('Page.captureScreenshot', {
      format: 'jpeg',
      quality: QUALITY,
      captureBeyondViewport: true,
      clip: { x: 0, y, width: VIEWPORT.width, height: Math.min(height, MAX_SCREENSHOT_HEIGHT), scale: 1 },
    });
    if (height > MAX_SCREENSHOT_HEIGHT) {
      notes.addOnScreenshot(
        `The screenshot shows the first ${formatCount(MAX_SCREENSHOT_HEIGHT)} of ${formatCount(height)} pixels.`,
      );
    }
    return { type: SCREENSHOT_TYPE, bytes: Buffer.from(data, 'base64') };
  } catch (error) {
    return notes.addOnScreenshot(`No screenshot could be taken (${messageOf(error)}).`);
  } finally {
    clearTimeout(timer);
  }
}
