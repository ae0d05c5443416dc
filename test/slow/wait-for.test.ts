import { checkBrowserSelectors } from '@crawlfleet/content';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { serveSite, text } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';

const PIECES = [
  ...String.raw`a b i s * & | . # #x #1 #-- #-a .c .é \31 \: - -- 1 > + ~ , : :: [ ] [a [a= [*|a = ~= |= ^ " "x" ' ( ) { } / /**/ @`.split(
    ' ',
  ),
  ...':is( :not( :has( :nth-child(2) :hover :defined :scope ::before ::part( :first-child url( ! ; $'.split(' '),
  ' ',
  '\n',
];
const NAMES = 'contains icontains has-text text text-is attr visible hidden first last eq gt lt even odd'.split(' ');

describe.skipIf(!hasChromium)('--wait-for', () => {
  const open = useBrowser();

  test('refuses no selector that Chromium takes, and most that it does not', async () => {
    const joined = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 7 }).map((all) => all.join(''));
    const selectors = [
      ...fc.sample(joined, { numRuns: 50_000, seed: 1 }),
      ...NAMES.flatMap((name) => [`a:${name}`, `a::${name}`, `a:${name}(x)`, `a::${name}(x)`, `:is(:${name})`]),
    ];
    const { port } = await serveSite({ '/': text('<!doctype html><title>Empty</title>') });
    const { page } = await open(`http://127.0.0.1:${port}/`);
    const taken = await page.evaluate(
      (all) =>
        all.map((selector) => {
          try {
            document.querySelector(selector);
            return true;
          } catch {
            return false;
          }
        }),
      selectors,
    );
    const answers = await Promise.allSettled(selectors.map((waitFor) => checkBrowserSelectors({ waitFor })));
    const refused = selectors.map((_, index) => answers[index].status === 'rejected');
    const count = (flags: boolean[]) => flags.filter(Boolean).length;
    expect(selectors.filter((_, index) => taken[index] && refused[index])).toEqual([]);
    expect(count(taken)).toBeGreaterThan(2000);
    expect(count(refused) / (selectors.length - count(taken))).toBeGreaterThan(0.8);
  });
});
