import { seedHostsAmong } from '@crawlfleet/frontier';
import { DEFAULT_SETTINGS, UsageError, type Settings } from '@crawlfleet/model';
import { hostOf, sharesCredentials } from '@crawlfleet/url';
import type { Context } from './context.ts';
import { findCrawl } from './crawls.ts';
import type { Seeds } from './seeds.ts';

/** Checks `login` and `loginField` against what the crawl has stored, and the `seeds` that are about to be added. */
export async function checkLogin(
  context: Context,
  crawlName: string,
  given: Partial<Settings>,
  seeds: Seeds['urls'],
): Promise<void> {
  if (!given.login && !given.loginField) return;
  const stored = (await findCrawl(context, crawlName))?.settings ?? DEFAULT_SETTINGS;
  const { login, loginField } = { ...stored, ...given };
  if (login === null) {
    if (loginField.length === 0) return;
    throw new UsageError('bad_setting', 'Give --login too, with the URL of the page that has the form.', 'loginField');
  }
  if (loginField.length === 0)
    throw new UsageError('bad_setting', 'Give --login-field NAME=VALUE for the user and the password.', 'login');
  if (!given.loginField && !(stored.login && sharesCredentials(new URL(stored.login), new URL(login)))) {
    const message = 'The stored password was given for another site. Give each --login-field again.';
    throw new UsageError('bad_setting', message, 'login');
  }
  const host = hostOf(login);
  if ((await seedHostsAmong(context.database, crawlName, [host])).length > 0) return;
  for await (const url of seeds) if (hostOf(url) === host) return;
  const message = `No seed is on ${host}, and a crawl signs in only on a seed's host. Start from a URL there, or sign in with a browser and use --cookie-file.`;
  throw new UsageError('not_a_seed_host', message, 'login');
}
