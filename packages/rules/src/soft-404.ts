// A page that is missing, though its site does not answer 404. Only a page that was there before is judged, since a
// first visit cannot tell it from a short page about errors, or from a link that is meant to lead home.
import type { Problem } from '@crawlfleet/model';
import type { Page } from './page.ts';

export const SOFT_404 = 'soft_404';

/** The root or a language's folder, or the file that stands for it. */
const HOME = /^(\/[a-z]{2}(?:[-_][a-z]{2})?(?=\/|$))?\/?(?:(?:index|default|home)(?:\.\w+)?\/?)?$/i;
const ERROR_PAGE = /^(?:\/[a-z]{2})?(?:\/errors?)?\/(?:(?:error-?)?404|(?:page[-_]?)?not[-_]?found)(?:\.\w+|\/)?$/i;

const siteName = ({ host }: URL): string => host.replace(/^www\./, '');

function redirectsNowhere(url: string, location: string, before: Page): string | undefined {
  const [from, to] = [new URL(url), URL.parse(location)];
  if (!to || siteName(from) !== siteName(to) || before.canonical === location) return undefined;
  if (ERROR_PAGE.test(to.pathname) && !ERROR_PAGE.test(from.pathname)) return 'It now redirects to an error page.';
  // `/?p=12` is a page of its own.
  const home = to.search === '' ? HOME.exec(to.pathname) : null;
  const wasHome = HOME.test(from.pathname) && !/[?&](?:p|\w*id|page)=/.test(from.search);
  return home && !wasHome && from.pathname.startsWith(`${home[1] ?? ''}/`)
    ? 'It now redirects to the home page.'
    : undefined;
}

function hasBecomeErrorPage(before: Page, after: Page): boolean {
  if (before.state !== 'done') return true;
  return before.appearance ? !before.appearance.isNotFound : before.title !== after.title;
}

export function soft404Problem(url: string, before: Page, after: Page): Problem | undefined {
  let message: string | undefined;
  if (after.state === 'redirected' && after.location) {
    const isSameBody = after.digest && after.digest === before.digest;
    if (before.code === SOFT_404 || (before.state === 'done' && !isSameBody))
      message = redirectsNowhere(url, after.location, before);
  } else if (after.state === 'done' && after.appearance?.isNotFound && hasBecomeErrorPage(before, after)) {
    message = `It answers ${after.status}, but says that the page was not found.`;
  }
  return message === undefined ? undefined : { code: SOFT_404, message };
}
