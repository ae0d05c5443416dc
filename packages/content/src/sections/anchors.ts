// The fragment that takes a browser to each heading. Read before the content is chosen, which removes permalinks.
import type { Document, Element } from 'domhandler';
import { HEADINGS } from '../tree/elements.ts';
import { isNotText, walk } from '../write/walk.ts';

/** An anchor is repeated for each piece of its section. */
const MAX_ANCHOR_LENGTH = 500;

/** It leads to every heading on that page of a PDF. */
const PDF_PAGE = /^page=\d+$/;

export type Anchors = ReadonlyMap<Element, string>;

/** As a URL's fragment, without the `#`. */
const encode = (name: string): string => encodeURI(name.replace(/\p{Cs}/gu, '\ufffd')).replaceAll('#', '%23');

/**
 * A heading has the names in it, and those that no text parts from it: its section's, or an empty anchor's.
 * The one that its permalink leads to is the one that the site means to keep.
 */
export function findAnchors(document: Document): Anchors {
  const anchors = new Map<Element, string>();
  const seen = new Set<string>();
  let before: string[] = [];
  let heading: { names: string[]; links: Set<string> } | undefined;

  /** A name leads to the first element that has it. */
  const isNew = (name: string | undefined): name is string =>
    !!name && name.length <= MAX_ANCHOR_LENGTH && (PDF_PAGE.test(name) || seen.size < seen.add(name).size);

  walk(document.children, {
    text(data) {
      if (!heading && before.length > 0 && /\S/.test(data)) before = [];
    },
    enter(element) {
      const { id, name: oldId } = element.attribs;
      const names = isNew(id) ? [id] : [];
      if (element.name === 'a' && isNew(oldId)) names.push(oldId);
      if (isNotText(element)) return 'skip';
      if (heading) {
        heading.names.push(...names);
        const fragment = element.attribs['href']?.split('#')[1];
        if (fragment) heading.links.add(fragment);
      } else if (HEADINGS.has(element.name) || element.attribs['role'] === 'heading') {
        const { links } = (heading = { names, links: new Set<string>() });
        return () => {
          const all = [...names, ...before.toReversed()];
          const name = all.find((each) => links.has(each) || links.has(encode(each))) ?? all[0];
          if (name !== undefined) anchors.set(element, encode(name));
          [heading, before] = [undefined, []];
        };
      } else if (names.length > 0) {
        const [list, length] = [before, before.length];
        before.push(...names);
        // Any other empty element may be hidden, or drawn elsewhere.
        if (element.name !== 'a' && element.name !== 'span') return () => void list.splice(length);
      }
      return undefined;
    },
  });
  return anchors;
}
