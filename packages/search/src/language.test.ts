import fc from 'fast-check';
import { newStemmer } from 'snowball-stemmers';
import { expect, test } from 'vitest';
import { stem } from './language.ts';

const STARTS = 'gener commun arsen sky dy inn succ y hop cr café λόγ 𐐨 a e u b l t w ss'.split(' ');
const ENDS = `s es ies ied sses us eed edly ed ing ingly y ly ational enci izer ization alism fulness biliti logi alize
  ical ness ative ement ion e ll`.split(/\s+/);

// Stored indexes hold Snowball's stems, so an upgrade of porter2 must change none.
test("gives Snowball's stems in English", () => {
  const snowball = newStemmer('english');
  const parts = (from, maxLength) => fc.string({ unit: fc.constantFrom(...from), minLength: 1, maxLength });
  fc.assert(
    fc.property(parts(STARTS, 3), parts(ENDS, 2), (start, end) => {
      expect(stem(start + end, 'en')).toBe(snowball.stem(start + end));
    }),
    { seed: 25, numRuns: 3000 },
  );
});
