import { expect, test } from 'vitest';
import { parseQuery } from './query.ts';
import { snippetOf } from './snippet.ts';

const PAGE = { url: 'http://a.test/', lang: 'en' };

function marksIn(text: string, query: string) {
  const { snippet, snippetMatches } = snippetOf([{ text, anchor: null }], parseQuery(query, ['en']).terms, PAGE);
  return { snippet, marks: snippetMatches.map((range) => snippet?.slice(...range)) };
}

const filler = (words: number): string => ' so\n on '.repeat(words / 2);

test('shows the passage with the most terms, wherever the blocks of a long text end', () => {
  for (let words = 600; words < 900; words += 14) {
    const { snippet, marks } = marksIn(
      `A ferry.${filler(words)}Ferries leave the old harbour.${filler(200)}`,
      'ferry "old harbour"',
    );
    expect(marks).toEqual(['Ferries', 'old harbour']);
    expect(snippet).toMatch(/^…(?:so |on )+Ferries leave the old harbour\.(?: so| on)+…$/);
  }
});

test('shows the start of a text that has no match, and nothing of an empty one', () => {
  expect(marksIn('Only the title matched.', 'ferry')).toEqual({ snippet: 'Only the title matched.', marks: [] });
  expect(marksIn(' \n', 'ferry')).toEqual({ snippet: null, marks: [] });
});

test('never cuts a character in two', () => {
  const { snippet, marks } = marksIn(`${'𠮷'.repeat(99)}的港口${'𠮷'.repeat(200)}`, '港口');
  expect(marks).toEqual(['港口']);
  expect(snippet).toMatch(/^…𠮷+的港口𠮷+…$/u);
});

test('stop words do not choose the passage, unless they stand as they were typed', () => {
  const text = `How to read a map.${filler(200)}The ferry is late.${filler(200)}It is not free.${filler(200)}`;
  expect(marksIn(text, 'how to a ferry').marks).toEqual(['ferry']);
  expect(marksIn(`Free tea.${filler(200)}${text}`, 'is not free').marks).toEqual(['is not free']);
  expect(marksIn(text, 'to how').marks).toEqual(['How', 'to']);
});
