import { expect, test } from 'vitest';
import { retryAfterOf } from './retry-after.ts';

test("a Retry-After date is measured on the server's clock", () => {
  expect(
    retryAfterOf(
      [
        ['Date', 'Mon, 01 Jan 2001 00:00:00 GMT'],
        ['Retry-After', 'Mon, 01 Jan 2001 00:00:07 GMT'],
      ],
      Date.now(),
    ),
  ).toBe(7000);
  expect(retryAfterOf([['Retry-After', 'soon']], 0)).toBeNull();
});
