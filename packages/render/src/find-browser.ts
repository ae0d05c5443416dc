import { CrawlfleetError } from '@crawlfleet/model';
import which from 'which';

const USUAL_BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chromium-headless-shell',
  'chrome-headless-shell',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
];

const ADVICE =
  'Install Chromium (`apt-get install chromium` on Debian) or Google Chrome, or name one with --browser PATH.';

/** The browser at `path`, or else the first of the usual ones that is installed. */
export function findBrowser(path?: string): string {
  for (const name of path ? [path] : USUAL_BROWSERS) {
    const found = which.sync(name, { nothrow: true });
    if (found) return found;
  }
  const cause = path ? `there is no program at ${path}` : 'none was found';
  throw new CrawlfleetError('no_browser', `Rendering needs a browser, and ${cause}. ${ADVICE}`);
}
