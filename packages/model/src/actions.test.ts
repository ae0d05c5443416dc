import { expect, test } from 'vitest';
import { parseSettings, showSettings } from './settings-input.ts';
import { DEFAULT_SETTINGS } from './settings.ts';

test('actions keep their order and their repeats, and what they write is not shown', () => {
  const given = parseSettings({
    action: ['Click: a:hover', 'wait:1500ms', 'click:a:hover', 'write: a:b', 'press:ENTER'],
  });
  expect(given.action).toEqual(['click:a:hover', 'wait:1500ms', 'click:a:hover', 'write: a:b', 'press:Enter']);
  expect(showSettings({ ...DEFAULT_SETTINGS, ...given }).action).toContain('write:***');
});

test.each([['hover:a'], ['click'], ['wait:5'], ['wait:61s'], ['press:F13'], ['write:'], [Array(51).fill('scroll-up')]])(
  'refuses the action %j',
  (action) => expect(() => parseSettings({ action })).toThrow(expect.objectContaining({ field: 'action' })),
);
