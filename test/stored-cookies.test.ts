import { createCrawl } from '@crawlfleet/frontier';
import { crawlById } from '@crawlfleet/database';
import { readCookieFile } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { HIDDEN_COOKIES_SQL } from '../packages/database/src/migrations/029-hidden-cookies.ts';
import { describeDatabases } from './support/databases.ts';

describeDatabases('a cookie file that was stored without its marks', (open) => {
  test('keeps its cookies, hidden from scripts', async () => {
    const database = await open();
    const cookieFile = ['a\t1', 'b\t2'].map((pair) => `shop.test\tFALSE\t/\tFALSE\t0\t${pair}\n`).join('');
    const crawls = [await createCrawl(database, 'signed-in', { cookieFile }), await createCrawl(database, 'plain', {})];
    await database.query(HIDDEN_COOKIES_SQL);
    const [signedIn, plain] = await Promise.all(crawls.map(({ id }) => crawlById(database, id)));
    expect(readCookieFile(signedIn.settings.cookieFile)).toEqual(
      readCookieFile(cookieFile).map((cookie) => ({ ...cookie, httpOnly: true })),
    );
    expect(plain.settings.cookieFile).toBeNull();
  });
});
