import { readCookieFile } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { describeDatabases } from '../../../../test/support/databases.ts';
import { HIDDEN_COOKIES_SQL } from './029-hidden-cookies.ts';

describeDatabases('a cookie file that was stored without its marks', (open) => {
  test('keeps its cookies, hidden from scripts', async () => {
    const database = await open();
    const cookieFile = ['a\t1', 'b\t2'].map((pair) => `shop.test\tFALSE\t/\tFALSE\t0\t${pair}\n`).join('');
    const insert = "INSERT INTO crawls (name, state, settings) VALUES ($1, 'paused', $2::jsonb)";
    await database.query(insert, ['a', JSON.stringify({ cookieFile })]);
    await database.query(insert, ['b', JSON.stringify({ cookieFile: null })]);
    await database.query(HIDDEN_COOKIES_SQL);
    const [signedIn, plain] = await database.query('SELECT settings FROM crawls ORDER BY name');
    expect(readCookieFile(signedIn.settings.cookieFile)).toEqual(
      readCookieFile(cookieFile).map((cookie) => ({ ...cookie, httpOnly: true })),
    );
    expect(plain.settings.cookieFile).toBeNull();
  });
});
