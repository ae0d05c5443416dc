import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { paged, placeOf } from './paging.ts';

/** A page of a list of numbers, ten at a time. */
function open(href: string, length: number, total?: number) {
  const query = Object.fromEntries(new URL(href, 'http://localhost').searchParams);
  const from = Number(placeOf(query).cursor?.replace('.x_y', '') ?? 0);
  const results = Array.from({ length: Math.min(10, length - from) });
  const page = { results, next: from + 10 < length ? `${from + 10}.x_y` : null, total };
  const $ = load(paged({ path: '/list', query, noun: 'row', page, whenEmpty: 'No row.' }, 'list').text);
  return { $, range: $('.range').text(), link: (rel: string) => $(`[rel=${rel}]`).attr('href') };
}

test('a list has its range and links above and below it, and each link keeps the filters', () => {
  const first = open('/list?state=done', 25, 25);
  expect([first.range, first.link('prev'), first.$('[rel=next]').length]).toEqual(['1 to 10 of 25 rows', undefined, 2]);
  const second = open(first.link('next')!, 25, 25);
  const third = open(second.link('next')!, 25, 25);
  expect([third.range, third.link('next')]).toEqual(['21 to 25 of 25 rows', undefined]);
  expect(third.link('prev')).toBe(first.link('next'));
  expect([second.link('prev'), third.link('first')]).toEqual(['/list?state=done', '/list?state=done']);
});

test('a count that is unknown or out of date is not given as exact', () => {
  expect(open('/list', 25).range).toBe('1 to 10 of at least 10 rows');
  expect(open('/list', 25, 7).range).toBe('1 to 10 of at least 10 rows');
  expect(open('/list', 1, 7).range).toBe('1 row');
  expect(open('/list', 0).$.text().trim()).toBe('No row.');
});

test('an address stays short however far it leads, and Previous never skips pages', () => {
  let href = '/list';
  for (let turn = 0; turn < 200; turn++) href = open(href, 9000).link('next')!;
  expect(href.length).toBeLessThan(2100);
  let before = 2000;
  for (let page = open(href, 9000); page.link('prev'); page = open(page.link('prev')!, 9000)) {
    expect(page.range.replaceAll(',', '')).toMatch(new RegExp(`^${before + 1} to`));
    before -= 10;
  }
  expect(before).toBeGreaterThan(0);
  expect(before).toBeLessThan(1000);
});

test('a damaged link is refused', () => {
  for (const after of ['5', 'x_5', '5_', '-']) expect(() => placeOf({ after })).toThrow('damaged');
});
