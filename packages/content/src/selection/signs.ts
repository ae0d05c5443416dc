// What speaks for and against a passage's being content, as numbers. weights.ts says how much each counts.
import { HEADINGS } from '../tree/elements.ts';
import { labelOf, type Box } from './boxes.ts';
import type { Page } from './page.ts';
import type { Passage } from './passages.ts';
import { APPEAL, PRICE } from './vocabulary.ts';

export type Measure =
  | 'base'
  | 'length'
  | 'links'
  | 'controls'
  | 'sentence'
  | 'runOn'
  | 'heading'
  | 'paragraph'
  | 'list'
  | 'table'
  | 'repeated'
  | 'repeatedLong'
  | 'price'
  | 'appeal'
  | 'firstPerson'
  | 'subject'
  | 'summary'
  | 'aboveHeadline'
  | 'distance'
  | 'position'
  | 'pageSize'
  | 'noMain'
  | 'inBody'
  | 'afterBody'
  | 'inCard'
  | 'cardsShare'
  | 'nearLinks'
  | 'nearProse'
  | 'nearImages'
  | 'nearMarkup'
  | 'farLinks'
  | 'farProse'
  | 'farMarkup'
  | 'nearHeadline';

const { log1p: log, min } = Math;
const wordsOf = (text: string): string[] => text.match(/[a-z\d\u00c0-\u1fff]{4,}/g) ?? [];
const markupDensity = (box: Box): number => log((10 * (box.end - box.start)) / box.size);

export const isPrice = ({ size, text }: Passage): boolean => size < 100 && PRICE.test(text);

/** Gives a function to call on each passage in turn. `body` is the page's main run of paragraphs. */
export function measurer(
  { root, headline, meta, hasMain }: Page,
  body: Box,
): (passage: Passage) => Record<Measure, number> {
  const seen = new Set<string>();
  const vocabulary = (...texts: (string | undefined)[]): Set<string> => new Set(wordsOf(texts.join(' ').toLowerCase()));
  const subject = vocabulary(headline && labelOf(headline), meta.get('og:title'));
  const summary = vocabulary(meta.get('description'), meta.get('og:description'));
  const top = headline && root.contains(headline) ? headline.offset : root.offset;
  return (passage) => {
    const { box, text, size, card, near, far } = passage;
    const opening = text.slice(0, 250).toLowerCase();
    const words = wordsOf(opening);
    const isRepeated = seen.has(opening);
    seen.add(opening);
    return {
      base: 1,
      length: log(min(size, 400)) - 4,
      links: passage.linkSize / size,
      controls: min(1, passage.controlSize / size),
      sentence: Number(/[.!?。]["”’)]?$/.test(text.slice(-2))),
      runOn: Number(size > 200 && !passage.isWhole && !/[.,。、]/.test(text)),
      heading: Number(HEADINGS.has(box.tag)),
      paragraph: Number(box.tag === 'p'),
      list: Number(passage.isWhole ? box.tag !== 'table' : box.tag === 'li'),
      table: Number(box.tag === 'table'),
      repeated: Number(isRepeated),
      repeatedLong: Number(isRepeated && size > 45),
      price: Number(isPrice(passage)),
      appeal: Number(size < 250 && APPEAL.test(opening)),
      firstPerson: Number(/\b(?:I|[Mm]y)\b/.test(text)),
      // Words of the page's headline, and of its description.
      subject: Number(words.some((word) => subject.has(word))),
      summary: words.filter((word) => summary.has(word)).length / (words.length + 3),
      aboveHeadline: Number(box.offset < top),
      distance: log(Math.abs(box.offset - top) / 1000),
      position: (box.offset - root.offset) / root.size,
      pageSize: log(min(root.size, 50_000) / 1000) - 2,
      noMain: Number(!hasMain),
      inBody: Number(body.contains(box)),
      afterBody: Number(box.start >= body.end),
      inCard: Number(card !== undefined),
      cardsShare: (card?.parent?.size ?? 0) / root.size,
      nearLinks: near.linkDensity,
      nearProse: near.prose / near.size,
      nearImages: log((200 * near.images) / near.size),
      nearMarkup: markupDensity(near),
      farLinks: far.linkDensity,
      farProse: far.prose / far.size,
      farMarkup: markupDensity(far),
      nearHeadline: Number(far.contains(headline) && far.size < 0.5 * root.size),
    };
  };
}
