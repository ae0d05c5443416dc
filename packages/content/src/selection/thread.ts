// A forum's thread is a series of posts in the same markup. Each keeps its message, its author and its date.
import { isText } from 'domhandler';
import { BLOCKS, HEADINGS } from '../tree/elements.ts';
import { anyName, closest, findBoxes, labelOf, type Box } from './boxes.ts';
import type { Page } from './page.ts';
import { markupOf, seriesOf, type Series } from './series.ts';

const THREAD_TYPES = ['DiscussionForumPosting', 'QAPage'];
const FORUM_SOFTWARE =
  /discourse|vbulletin|phpbb|xenforo|^xf$|mybb|nodebb|flarum|vanilla|invision|bbpress|punbb|punviewtopic/i;
const THREAD_ADDRESS = /\/(?:threads?|topic|forums?|discussions?)\/|(?:viewtopic|showthread)\.php|\/\/forums?\./;
const POST = anyName('post, postbody, message, comment, reply, answer');
const MESSAGE = anyName('bb wrapper, cooked, postmsg, (?:post|comment) (?:text|body)');
const AUTHOR = anyName('author, username, user name, creator, poster, byline, by');
const DATE = anyName('date, time, timestamp, age');
const YEAR = /\b(?:19|20)\d\d\b/;
const BESIDE_MESSAGE = anyName('signature, postsignature, ads?, advert\\w*, promo\\w*, related, similar');
/** The longest author's name or date. */
const MAX_LABEL = 60;

/** A quick test, which every thread passes. */
export const mayBeThread = (page: Page): boolean => declaresThread(page) || findBoxes(page.root, isAuthor).length > 1;

/** The messages of a thread in the page's order, or none if the page is no thread. */
export function findMessages(page: Page): Box[] {
  const { root, headline } = page;
  const isDeclared = declaresThread(page);
  const series = seriesOf(root, (box) => BESIDE_MESSAGE.test(box.names) && box.prose < 0.3 * root.prose)
    .filter(({ boxes, prose }) => prose > (isDeclared ? 0.3 : 0.6) * root.prose && !boxes[0]?.contains(headline))
    .filter(
      ({ boxes }) =>
        boxes.some(isInPost) || (isDeclared && boxes[0]?.tag !== 'p') || boxes.some((box) => MESSAGE.test(box.names)),
    );
  const messages = innermost(series);
  if (isDeclared || messages.length === 0) return messages;
  // An article differs from its comments, and has none of these before it. A blog's front page has titles.
  const posts = postsOf(messages, root);
  const before = findBoxes(root, (box) => box.end <= (posts[0]?.start ?? 0));
  const isSigned = (post: Box): boolean =>
    findBoxes(post, isAuthor).length > 0 &&
    !findBoxes(post, (box) => isAuthor(box) || HEADINGS.has(box.tag)).some((box) => !isAuthor(box));
  return before.reduce((sum, box) => sum + box.prose, 0) < 200 && posts.every(isSigned) ? messages : [];
}

/** Members' ranks and signatures, reactions, and what surrounds the thread. */
export function findThreadExtras(messages: Box[], { root, headline }: Page): Box[] {
  const posts = postsOf(messages, root);
  const kept = new Set([...messages, ...posts.flatMap((post, index) => bylineOf(post, messages[index]))]);
  if (headline) kept.add(headline);
  const holders = new Set<Box>();
  for (const box of kept) for (let up = box.parent; up && !holders.has(up); up = up.parent) holders.add(up);
  const thread = closest(posts[0], (box) => box.contains(posts.at(-1))) ?? root;
  const postMarkup = new Set(posts.map(markupOf));
  const extrasOf = (outer: Box): Box[] =>
    outer.children.flatMap((box) => {
      if (kept.has(box)) return [];
      if (holders.has(box)) return extrasOf(box);
      // A post whose message is marked in some other way stays whole.
      if (outer === thread && postMarkup.has(markupOf(box) ?? '')) return [];
      const isOutside = box.start >= thread.end || (box.end <= thread.start && box.end <= (headline?.start ?? 0));
      if (isOutside || BESIDE_MESSAGE.test(box.names)) return [box];
      // The opening post, or a comment on an answer, may have markup of its own.
      if (box.ownProse > 0 || box.codeBlocks > 0 || (!BLOCKS.has(box.tag) && outer.ownProse > 0)) return [];
      if (box.prose === 0) return box.tag === 'p' && box.links === 0 ? [] : [box];
      return box.children.some((child) => child.tag === 'p' && child.ownProse > 0) ? [] : extrasOf(box);
    });
  return [...extrasOf(root), ...findRepeatedQuotes(messages)];
}

function declaresThread({ types, meta, address, boxes }: Page): boolean {
  if (THREAD_TYPES.some((type) => types.has(type))) return true;
  const ids = [boxes[0], ...(boxes[0]?.children ?? [])].map((box) => box?.element.attribs['id']);
  return (
    THREAD_ADDRESS.test(address) || [meta.get('generator'), ...ids].some((name) => FORUM_SOFTWARE.test(name ?? ''))
  );
}

/** Posts and their wrappers are series too. The messages have most of their prose, and least else. */
function innermost(series: Series[]): Box[] {
  const score = ({ boxes, prose, size }: Series): number =>
    (prose - 0.4 * size) * (boxes.some((box) => MESSAGE.test(box.names)) ? 2 : 1);
  const [best] = series.toSorted((a, b) => score(b) - score(a));
  if (best === undefined) return [];
  const isWithin = ({ boxes, prose }: Series): boolean =>
    prose >= 0.7 * best.prose && best.boxes.every((box, index) => box.contains(boxes[index]));
  return (series.filter(isWithin).sort((a, b) => a.size - b.size)[0] ?? best).boxes;
}

const isInPost = (box: Box): boolean => [box, box.parent, box.parent?.parent].some((up) => POST.test(up?.names ?? ''));

/** For each message, the largest box that holds no other. */
function postsOf(messages: Box[], root: Box): Box[] {
  return messages.map((message, index) => {
    const isPost = ({ parent }: Box): boolean =>
      !parent || parent === root || parent.contains(messages[index - 1]) || parent.contains(messages[index + 1]);
    return closest(message, isPost) ?? message;
  });
}

const isLabel = (box: Box): boolean => box.size > 1 && box.size <= MAX_LABEL;
const isAuthor = (box: Box): boolean => isLabel(box) && AUTHOR.test(box.names);
const isDate = (box: Box): boolean => isLabel(box) && (DATE.test(box.names) || YEAR.test(labelOf(box)));

function bylineOf(post: Box, message: Box | undefined): Box[] {
  const first = (test: (box: Box) => boolean): Box | undefined =>
    findBoxes(post, (box) => box === message || test(box)).find((box) => box !== message);
  const date =
    first((box) => isLabel(box) && box.tag === 'time') ?? first((box) => box.children.length === 0 && isDate(box));
  const isName = (box: Box): boolean => isLabel(box) && !box.contains(date) && /^\p{L}/u.test(labelOf(box));
  let author = first(isAuthor) ?? first(isName);
  // The name comes before the member's rank and counts.
  while (author?.children.some((box) => BLOCKS.has(box.tag) && isName(box))) author = author.children.find(isName);
  return [author, date].filter((box) => box !== undefined);
}

/** Quotes of whole paragraphs that the thread already has. An excerpt stays, since it shows what is answered. */
function findRepeatedQuotes(messages: Box[]): Box[] {
  const seen = new Set<string>();
  const repeats: Box[] = [];
  const repeatedSize = (box: Box): number => {
    let size = 0;
    for (const node of box.size > 0 ? box.element.children : []) {
      const text = isText(node) ? node.data.replace(/\s+/g, '') : '';
      if (seen.has(text)) size += text.length;
      seen.add(text);
    }
    for (const child of box.children) size += repeatedSize(child);
    if (box.tag === 'blockquote' && size > 0 && box.size - size < MAX_LABEL && size > box.size / 2) repeats.push(box);
    return size;
  };
  for (const message of messages) repeatedSize(message);
  // Some forums put each message in a `blockquote`, and two members may say the same.
  const own = new Set(
    messages.flatMap((message) => [message, ...message.children.filter((box) => box.size === message.size)]),
  );
  return repeats.filter((box) => !own.has(box));
}
