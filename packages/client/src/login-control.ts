// How a crawl with `--login` stands, and the two ways on once its site has refused it.
import type { Crawl } from '@crawlfleet/database';
import { forgetLoginAttempts } from '@crawlfleet/frontier';
import { parseSetting, UsageError } from '@crawlfleet/model';
import { storedLogin } from '@crawlfleet/queries';
import { loginStateOf } from '@crawlfleet/rules';
import { changeCrawl, wrongState } from './change-crawl.ts';
import type { Context } from './context.ts';
import { resumeCrawl } from './lifecycle.ts';
import { changeSettings } from './settings.ts';

export interface LoginStatus {
  url: string;
  /** The names of `loginField`. */
  fields: string[];
  /** As of the last batch. */
  isSignedIn: boolean;
}

const nameOf = (field: string): string => field.slice(0, field.indexOf('='));

/** Null for a crawl without `--login`. */
export async function loginStatus({ database }: Context, { id, settings }: Crawl): Promise<LoginStatus | null> {
  if (settings.login === null) return null;
  const { isSignedIn } = loginStateOf(await storedLogin(database, id, settings.login), settings);
  return { url: settings.login, fields: [...new Set(settings.loginField.map(nameOf))], isSignedIn };
}

/** Replaces the values of some fields, by their names. A crawl that paused on being signed out then goes on. */
export async function correctLogin(context: Context, crawl: Crawl, values: Map<string, string>): Promise<void> {
  const stored = crawl.settings.loginField;
  const unknown = [...values.keys()].find((name) => !stored.some((field) => nameOf(field) === name));
  if (unknown !== undefined) throw new UsageError('bad_setting', `The crawl has no sign-in field named ${unknown}.`);
  const fields = stored.map((field) => {
    const value = values.get(nameOf(field));
    return value === undefined ? field : `${nameOf(field)}=${value}`;
  });
  const changed = await changeSettings(context, crawl, { loginField: parseSetting('loginField', fields) });
  if (changed.length === 0) throw new UsageError('bad_setting', 'Nothing was changed: no field has a new value.');
}

/** Lets the same values be sent again, as after the account was unlocked. */
export async function retryLogin(context: Context, crawl: Crawl): Promise<void> {
  await changeCrawl(context, crawl, async ({ sql, crawl: current }) => {
    if (current.reason !== 'signedOut') throw wrongState(current, 'it is not waiting to sign in');
    await forgetLoginAttempts(sql, crawl.id, null);
  });
  await resumeCrawl(context, crawl);
}
