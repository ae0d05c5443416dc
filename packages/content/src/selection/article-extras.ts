// What a publisher puts among an article's paragraphs: captions, bylines, share buttons and links to other articles.
import { BLOCKS, HEADINGS } from '../tree/elements.ts';
import { BESIDE_ARTICLE } from './article.ts';
import { anyName, closest, findBoxes, labelOf, type Box } from './boxes.ts';

const CAPTION = anyName('caption, captions, credits?, copyright, cutline');
const PICTURES = anyName('gallery, slideshow, carousel, slider, photo, image, video, media');
const ABOUT_ARTICLE = anyName(`byline, meta, postinfo, date, timestamp, published, tags, share, sharing, social,
  read time, reading time, print, pullquote, pull quote, rollover, tooltip, sr only, visually hidden, screen reader text`);
const WARNING = anyName('warning, caution, danger, alert, note, notice, admonition, callout, tip, correction');
const ADVERTISEMENT = /^\W*(?:advert(?:isement|ising)?|sponsored|anzeige|publicidad|publicité)\W*$/i;
const ADDRESS = /^(?:https?:\/\/|www\.)|\S@\S/;
const LEAD_IN = /^[^.!?:]{1,25}:/;
const CLOSING = new RegExp(
  `^${
    anyName(`(?:related|recent|latest|popular|similar|recommended|more) (?:posts|articles|stories|news), more from,
      more like this, explore more, you (?:may|might) (?:also )?(?:like|enjoy), read next, keep reading,
      about the author, leave a (?:reply|comment), share this`).source
  }`,
  'i',
);
const NOTES = anyName('footnotes?, endnotes?');
const NOTES_ROLE = /^doc-(?:endnotes?|footnote|bibliography)$/;

/** An article's footnotes or endnotes, which may stand beside its body and be mostly links. */
export const isNotes = (box: Box): boolean =>
  box.size > 0 && BLOCKS.has(box.tag) && (NOTES_ROLE.test(box.role ?? '') || NOTES.test(box.names));

const findOutsideNotes = (body: Box, test: (box: Box) => boolean): Box[] =>
  findBoxes(body, (box) => isNotes(box) || test(box)).filter((box) => !isNotes(box));

export function findExtras(body: Box): Box[] {
  const extras = findOutsideNotes(body, (box) => box.size > 0 && box.prose <= 0.4 * body.prose && isExtra(box, body));
  return [...extras, ...labelsOf(new Set(extras))];
}

/** Sections in an article's second half that their heading sets apart from it, such as "Related posts". */
export function findClosingSections(body: Box): Box[] {
  const sections: Box[] = [];
  const visit = (outer: Box): void => {
    let closing: Box | undefined;
    for (const box of outer.children) {
      // Such a heading may also stand among the article's own paragraphs, which then go on.
      const goesOn = outer.prose > 0.4 * body.prose && box.prose > 0 && box.linkDensity < 0.2;
      if (closing && (goesOn || (HEADINGS.has(box.tag) && box.tag <= closing.tag))) closing = undefined;
      if (box.headings > 0 && box.size < 50 && box.offset - body.offset > body.size / 2 && CLOSING.test(labelOf(box)))
        closing = HEADINGS.has(box.tag) ? box : findBoxes(box, ({ tag }) => HEADINGS.has(tag))[0];
      if (closing && box.codeBlocks + box.downloads + box.tables === 0 && !isNotes(box)) sections.push(box);
      else if (box.headings > 0) visit(box);
    }
  };
  visit(body);
  return sections;
}

/** Links to the site's other pages that stand on their own. Links to other sites are sources, or things to buy. */
export function findRelatedLinks(body: Box, host: string | undefined): Box[] {
  const isOnSite = ({ tag, element }: Box): boolean => {
    const href = element.attribs['href'];
    if (tag !== 'a' || href === undefined) return false;
    const target = URL.parse(href, `https://${host}`)?.hostname ?? '';
    return host === undefined || target.endsWith(host.replace(/^www\./, ''));
  };
  const links = findOutsideNotes(body, isLinksAlone).filter((box) => findBoxes(box, isOnSite).length > 0);
  // Where links are most of an article, they are its point.

  const linkSize = links.reduce((sum, box) => sum + box.size, 0);
  return linkSize < 0.5 * body.size ? [...links, ...labelsOf(new Set(links))] : [];
}

function isExtra(box: Box, body: Box): boolean {
  if (box.codeBlocks > 0 || box.downloads > 0) return false;
  if (box.tag === 'figcaption' || CAPTION.test(box.names)) {
    // The pictures stay, and so does the caption of a table or a quotation.
    const isOfText = box.parent?.tag === 'figure' && box.parent.tables + box.parent.quotes > 0;
    if (box.images === 0 && box.size < 1000 && !isOfText) return true;
  }
  if (box.tag === 'select' || (box.tag === 'form' && box.prose < 400 && box.tables === 0)) return true;
  // A word for screen readers may be all that says what a cell's icon means.
  if (box.size < 20 && [box.parent, box.parent?.parent].some((cell) => cell?.tag === 'td' && cell.size === box.size))
    return false;
  if (box.size < 20 && BLOCKS.has(box.tag) && ADVERTISEMENT.test(labelOf(box))) return true;
  if (HEADINGS.has(box.tag) || box.quotes > 0 || box.role === 'note' || WARNING.test(box.names)) return false;
  const isInSentence = !BLOCKS.has(box.tag) && (closest(box, ({ tag }) => BLOCKS.has(tag))?.ownProse ?? 0) > box.size;
  if (isInSentence) return box.links > 2 && box.linkDensity > 0.8 && ABOUT_ARTICLE.test(box.names);
  if ((box.tag === 'aside' || box.tag === 'footer') && box.linkDensity > 0.2) return true;
  if (box.images === 0 && box.tag !== 'p' && box.size < 400 && box.parent !== body && isPictured(box.parent))
    return true;
  if (ABOUT_ARTICLE.test(box.names)) return box.prose < 200;
  return BESIDE_ARTICLE.test(box.names) && !isPictured(box);
}

/** A picture with a few words, which are its caption. */
function isPictured(box: Box | undefined): boolean {
  if (box === undefined || box.images === 0 || box.size > 500 || box.quotes > 0 || box.links > box.images) return false;
  return box.tag === 'figure' || PICTURES.test(box.names) || CAPTION.test(box.names);
}

/** A paragraph or a list that is nothing but links, perhaps after a word such as "Related:". */
function isLinksAlone(box: Box): boolean {
  if (box.linkDensity < 0.6 || box.prose > 0 || box.downloads > 0 || box.quotes > 0 || box.codeBlocks > 0) return false;
  if (!BLOCKS.has(box.tag) || HEADINGS.has(box.tag) || box.tag === 'li') return false;
  if (closest(box, ({ tag }) => tag === 'table' || tag === 'blockquote' || tag === 'li')) return false;
  if (box.tables > 0) return false;
  const label = labelOf(box);
  return box.size > 15 && !ADDRESS.test(label) && (box.linkDensity > 0.8 || box.links > 2 || LEAD_IN.test(label));
}

/** A short line or a heading, such as "Read more", that introduces only what is dropped. */
function labelsOf(dropped: Set<Box>): Box[] {
  const labels: Box[] = [];
  for (const parent of new Set([...dropped].map((box) => box.parent))) {
    const siblings = parent?.children.filter((box) => box.size > 0) ?? [];
    for (const [index, box] of siblings.entries()) {
      const [next, after] = [siblings[index + 1], siblings[index + 2]];
      if (!next || !dropped.has(next) || next.linkDensity < 0.6 || box.size > 45 || !BLOCKS.has(box.tag)) continue;
      const isList = next.links > 1 || (after !== undefined && dropped.has(after));
      if (isList && !/[.!?"”。]$/.test(labelOf(box))) labels.push(box);
    }
  }
  return labels;
}
