import { expect, test } from 'vitest';
import { maskTypedUrl, parseSeedReference } from './seed-reference.ts';

test.each([
  ['http://a:SECa@h.test/ http://b:SECb@h.test/', 'more than one URL', 'http://***@h.test/'],
  ['http://SECtoken@127.0.0.1:1893199/', 'not a valid URL', 'http://***@127.0.0.1:1893199/'],
  ['http://me:p@ss/SEC@h.test/ x', '%40', 'http://***@h.test/ x'],
  ['http://a:SECa@h.test/,http://b:SECb@h.test/x', '%40', 'http://***@h.test/x'],
  ['http://me:p@ss#SEC@h.test/', '%40', 'http://***@h.test/'],
  ['http://me:***@h.test/', 'in place of ***', 'http://***@h.test/'],
  ['http://***@h.test/', 'in place of ***', 'http://***@h.test/'],
  ['me:SEC@h.test/', 'Add http:// or https://', '***@h.test/'],
  ['j.doe:S/EC@h.test', 'Add http:// or https://', '***@h.test'],
  ['//SEC@h.test/', 'Add http:// or https://', '//***@h.test/'],
  ['ftp://me:SEC@h.test/', 'Only http and https', 'ftp://***@h.test/'],
  ['# http://me:SEC@h.test/', 'more than one URL', '# http://***@h.test/'],
  ['mailto:me@h.test', 'Only http and https', '***@h.test'],
])('refuses and masks %s', (typed, message, shown) => {
  expect(parseSeedReference(typed)).toMatchObject({ message: expect.stringContaining(message) });
  expect(maskTypedUrl(typed)).toBe(shown);
});

test.each([
  ['http://h.test/@me', 'http://h.test/@me', 'http://h.test/@me'],
  ['h.test:81/@me', '//h.test:81/@me', 'h.test:81/@me'],
  ['http://me:p@ss@h.test/', 'http://me:p%40ss@h.test/', 'http://***@h.test/'],
  ['http://SEC@h.test/%40me?to=a@b', 'http://SEC@h.test/%40me?to=a@b', 'http://***@h.test/%40me?to=a@b'],
  ['http://me:%2A%2A%2A@h.test/', 'http://me:%2A%2A%2A@h.test/', 'http://***@h.test/'],
])('takes %s, and masks only its userinfo', (typed, reference, shown) => {
  expect([parseSeedReference(typed), maskTypedUrl(typed)]).toEqual([reference, shown]);
});
