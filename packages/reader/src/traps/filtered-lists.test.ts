import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { Body } from '../body.ts';
import { readPage } from '../read-page.ts';
import { captureOf } from '../test-pages.ts';
import { FilteredLists } from './filtered-lists.ts';

const anchors = (paths) => paths.map((path) => `<a href="${path}">Go</a>`).join('');
const ITEMS = anchors(['/item/1', '/item/2']);
const commas = (tags) => `/shop?tags=${tags.join()}`;

/** The keys of one set of filters in three orders. Each page can add a filter, and drop any. */
function keysOf(address, contentOf) {
  const lists = new FilteredLists();
  return ['red oak big', 'oak big red', 'big oak red'].map((order) => {
    const tags = order.split(' ');
    const others = [...tags.map((tag) => tags.filter((each) => each !== tag)), [...tags, 'new']];
    const capture = captureOf(contentOf(tags) + anchors(others.map(address)), { path: address(tags) });
    return lists.keyOf(
      capture,
      readPage(new Body(capture, DEFAULT_SETTINGS), 'page', DEFAULT_SETTINGS),
      DEFAULT_SETTINGS,
    );
  });
}

test.each([
  ['indexed parameters', (tags) => `/?${tags.map((tag, index) => `f%5B${index}%5D=${tag}`).join('&')}`],
  ['a repeated parameter', (tags) => `/?${tags.map((tag) => `f=${tag}`).join('&')}`],
  ['different parameters', (tags) => `/?${tags.map((tag) => `${tag}=1`).join('&')}`],
  ['a list with commas', commas],
  ['a list with escaped commas', (tags) => `/?f=${tags.join('%2C')}`],
  ['a list with plus signs', (tags) => `/all/${tags.join('+')}`],
  ['path segments', (tags) => `/shop/${tags.join('/')}/`],
])('a list has one key in any order of %s, though it prints them', (_, address) => {
  expect(keysOf(address, () => ITEMS)[0]).toBeUndefined();
  const [, second, third] = keysOf(address, (tags) => `<p>Chosen: ${tags.join(', ')}</p>${ITEMS}`);
  expect([second, third]).toEqual([expect.any(String), second]);
});

test.each([
  ['title', (tags) => `<title>${tags.join(' to ')}</title>${ITEMS}`],
  ['text', (tags) => `Best: ${tags[0]}${ITEMS}`],
  ['order of words, if it lists nothing', (tags) => tags.join(' to ')],
  ['order of items', (tags) => anchors(tags.map((tag) => `/item/${tag}`))],
  ['image', (tags) => `<img src="/map/${tags.join('/')}.png">${ITEMS}`],
])('pages that differ in their %s have different keys', (_, contentOf) => {
  const [, second, third] = keysOf(commas, contentOf);
  expect(second).not.toBe(third);
});
