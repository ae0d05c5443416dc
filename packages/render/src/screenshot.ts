import { formatCount, formatDuration, messageOf, SCREENSHOT_TYPE, type Attachment } from '@crawlfleet/model';
import { MAX_SCREENSHOT_HEIGHT, MAX_SCREENSHOT_MS } from './limits.ts';
import type { Notes } from './notes.ts';
import type { PageReader } from './page-reader.ts';
import { VIEWPORT, type Tab } from './tab.ts';

const QUALITY = 85;

/** The whole page, from its top. A failure is only noted, since the DOM is worth keeping without it. */
export async function takeScreenshot(tab: Tab, reader: PageReader, notes: Notes): Promise<Attachment | undefined> {
  const late = new Error(`it took more than ${formatDuration(MAX_SCREENSHOT_MS)}`);
  const timer = setTimeout(() => tab.close(late), MAX_SCREENSHOT_MS);
  try {
    const height = Math.max(await reader.scrollToTop(), VIEWPORT.height);
    const { data } = await tab.session.send('Page.captureScreenshot', {
      format: 'jpeg',
      quality: QUALITY,
      captureBeyondViewport: true,
      clip: { x: 0, y: 0, width: VIEWPORT.width, height: Math.min(height, MAX_SCREENSHOT_HEIGHT), scale: 1 },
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
