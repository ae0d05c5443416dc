// A news article or a post is one run of paragraphs, which its page surrounds with much else. This finds that run.
import { names } from '../tree/elements.ts';
import { anyName, findBoxes, type Box } from './boxes.ts';
import type { Page } from './page.ts';

export const BESIDE_ARTICLE = anyName(`comments?, commentlist, disqus, respond, related\\w*, recirc\\w*, recommend\\w*,
  trending, popular, teasers?, promo\\w*, sidebar, rail, footer, newsletter, subscribe, subscription, signup, cta,
  sponsored, ads?, advert\\w*, outbrain, taboola, author, bio, disclaimer, cookies?, modal, popup, caption, gallery,
  slideshow, carousel`);
const BESIDE_TAGS = names('aside figcaption footer');
/** Paragraphs within these count as their parent's own. */
const GROUPS = names('blockquote dl ol table tbody td tr ul');
/** What prose counts for in a box whose name sets it beside the article. */
const BESIDE_WEIGHT = 0.1;
/** This far below the headline, prose counts for half. */
const HALF_DISTANCE = 3000;

/** The box that holds the article's paragraphs, and its share of the page's prose. */
export function findArticle(page: Page): { body: Box; share: number } {
  const { root, headline } = page;
  const prose = new Map<Box, number>();
  let best = { box: root, score: 0 };

  /** Gives the prose that is near the top of a box: each level of nesting halves it. */
  const visit = (box: Box, outerWeight: number): number => {
    if (box.prose === 0) return 0;
    const isBeside =
      !box.contains(headline) && box !== root && (BESIDE_TAGS.has(box.tag) || BESIDE_ARTICLE.test(box.names));
    const weight = isBeside ? outerWeight * BESIDE_WEIGHT : outerWeight;
    let near = box.ownProse * weight;
    let all = near;
    for (const child of box.children) {
      near += visit(child, weight) * (isParagraph(child) || GROUPS.has(child.tag) || child.size === box.size ? 1 : 0.5);
      all += prose.get(child) ?? 0;
    }
    prose.set(box, all);
    const score = near * (1 - box.linkDensity) * nearness(box, headline) * (isMarkedBody(box) ? 2 : 1);
    if (score > best.score && !isParagraph(box) && (box.tag === 'td' || !GROUPS.has(box.tag))) best = { box, score };
    return near;
  };
  visit(root, 1);

  const proseOf = (box: Box): number => prose.get(box) ?? 0;
  const body = widen(best.box, page, proseOf);
  return { body, share: proseOf(body) / (proseOf(root) || 1) };
}

/** Publishing software calls every page an article. On a listing or a landing page, the best run is a blurb or a quote. */
export function isMinorPart(body: Box, { root, headline, hasMain }: Page): boolean {
  const share = body.size / root.size;
  const isAmongLinks = hasMain && root.prose < 0.35 * root.size;
  if (body.prose < 1000 && share < (isAmongLinks ? 0.25 : 0.05)) return true;
  const isByHeadline = headline && (body.contains(headline) || Math.abs(body.offset - headline.offset) <= 1500);
  return share < 0.3 && !isByHeadline;
}

const isMarkedBody = (box: Box): boolean => box.element.attribs['itemprop']?.includes('articleBody') ?? false;

/** One block of text, perhaps in wrappers. Text that is parted by many `br` is several. */
function isParagraph(box: Box): boolean {
  if (box.ownProse > 0)
    return box.ownProse === box.prose && (box.tag === 'p' || box.children.filter(({ tag }) => tag === 'br').length < 3);
  const inner = box.children.find((child) => child.size === box.size);
  return inner !== undefined && isParagraph(inner);
}

function nearness(box: Box, headline: Box | undefined): number {
  if (headline === undefined || box.contains(headline)) return 1;
  return box.start < headline.start ? 0.3 : HALF_DISTANCE / (HALF_DISTANCE + box.offset - headline.offset);
}

/** Pictures, advertisements and sections may cut an article into several runs. */
function widen(core: Box, { root, headline }: Page, proseOf: (box: Box) => number): Box {
  const kind = core.element.attribs['class'];
  const isSameKind = (box: Box): boolean => box.tag === core.tag && box.element.attribs['class'] === kind;
  const kin = kind ? findBoxes(root, isSameKind).filter((box) => box !== core && proseOf(box) > 0) : [];
  let body = core;
  for (let inner = core; inner !== root && inner.parent; inner = inner.parent) {
    if (isMarkedBody(inner) && !kin.some(isMarkedBody)) break;
    if (inner.tag === 'article' && inner.contains(headline)) break;
    const outer = inner.parent;
    const gain = proseOf(outer) - proseOf(body);
    const noise = outer.size - body.size - (outer.prose - body.prose);
    const kinProse = kin.reduce((sum, box) => sum + (outer.contains(box) && !body.contains(box) ? proseOf(box) : 0), 0);
    const isRun = gain > 0.3 * proseOf(body) && noise < 0.5 * gain;
    if (isRun || (kinProse > 0.6 * gain && noise < 2 * gain)) body = outer;
    if (outer.contains(headline)) break;
  }
  return body;
}
