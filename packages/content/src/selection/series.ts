// A template that is filled many times, such as a forum's post or a shop's card, gives boxes in the same markup.
import { HEADINGS } from '../tree/elements.ts';
import { findBoxes, type Box } from './boxes.ts';

export interface Series {
  boxes: Box[];
  prose: number;
  size: number;
}

/** Its tag and its first class, without an item's number. */
export function markupOf({ tag, element }: Box): string | undefined {
  const name = /[^\s\d]+/.exec(element.attribs['class'] ?? '')?.[0];
  return name && `${tag} ${name}`;
}

/** Boxes in the same markup, of which none is within another. */
export function seriesOf(root: Box, isSkipped: (box: Box) => boolean): Series[] {
  const all = new Map<string, Series>();
  findBoxes(root, (box) => {
    if (box.size + box.images === 0 || isSkipped(box)) return true;
    const key = markupOf(box);
    if (key === undefined || box.tag === 'a' || HEADINGS.has(box.tag)) return false;
    const series = all.get(key);
    if (series === undefined) all.set(key, { boxes: [box], prose: box.prose, size: box.size });
    else if (!series.boxes.at(-1)?.contains(box)) {
      series.boxes.push(box);
      series.prose += box.prose;
      series.size += box.size;
    }
    return false;
  });
  return [...all.values()].filter(({ boxes }) => boxes.length > 1);
}
