import { expect, test } from 'vitest';
import { browserSelectorFault } from './browser-selector.ts';

test.each(['#list > li.item', 'my-app:defined', 'a[href', '[data-id="1" i]', ':is(a, !!)', 'svg|a', '.md\\:wide'])(
  'a browser may take %s',
  (selector) => expect(browserSelectorFault(selector)).toBeNull(),
);

test.each(['>>', 'a >', 'a,', '//div', '[data-id=1]', '#1', '.', 'a)', 'p:contains(x)', 'a::text', 'li:visible'])(
  'no browser takes %s',
  (selector) => expect(browserSelectorFault(selector)).not.toBeNull(),
);
