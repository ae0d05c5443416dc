import { expect, test } from 'vitest';
import { urlPattern } from './url-pattern.ts';

test.each([
  ['/', '/'],
  ['/about-us/mp3player', '/about-us/mp*player'],
  ['/p/123.html', '/p/*.html'],
  ['/cal/2031-03-05', '/cal/*'],
  ['/cal/-5', '/cal/*'],
  ['/2031/March/5/', '/*/*/*/'],
  ['/cal?view=week&day=-3&view=2', '/cal?day=*&view=*'],
  ['/cal?17', '/cal?*'],
  ['/s/9f86d081884c/home', '/s/*/home'],
  ['/s/k3j9x2/home', '/s/*/home'],
  ['/u/123e4567-e89b-12d3-a456-426614174000', '/u/*'],
  ['/u/abcdefab-abcd-4fed-beef-426614174000', '/u/*'],
  ['/t/dGhpcyBpcy-BhIHRva2Vu_xQz', '/t/*'],
  ['/shop;jsessionid=ABCXYZ/cart', '/shop;jsessionid=*/cart'],
  ['/how-to-crawl-the-web-politely', '/how-to-crawl-the-web-politely'],
  ['/%E4%B8%AD%E6%96%87/7', '/中文/*'],
])('%s is %s', (target, pattern) => {
  expect(urlPattern(`https://example.org${target}`)).toBe(`example.org${pattern}`);
});

test('keeps the host and port, without a password', () => {
  expect(urlPattern('http://user:secret@10.0.0.1:8080/1')).toBe('10.0.0.1:8080/*');
});

test('is short for a long URL', () => {
  expect(urlPattern(`http://example.org/${'x/'.repeat(4000)}`).length).toBeLessThan(600);
});
