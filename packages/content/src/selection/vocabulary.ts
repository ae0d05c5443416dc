// The words that pages use for their parts, in markup and in headings.
import { names } from '../tree/elements.ts';
import { anyName, type Box } from './boxes.ts';

/** Words of classes and ids, and tags. */
const PARTS = {
  inReview: 'review reviews testimonial testimonials comment comments yotpo jdgm okendo bv stamped ugc',
  inRating: 'rating ratings stars star',
  inRelated: `related recommended recommendations recommendation upsell upsells cross similar recently recent popular
    trending latest also bundle complementary`,
  inMenu: 'nav navigation navbar menu submenu megamenu breadcrumb breadcrumbs dropdown toolbar pagination toc',
  inFilter: 'filter filters facet facets sort sorting refinement refinements search',
  inOverlay: 'modal popup drawer dialog overlay tooltip popover flyout offcanvas cookie consent toast',
  inForm: 'form fieldset newsletter subscribe signup login register contact account',
  inCart: 'cart minicart checkout shipping delivery payment wishlist quantity compare',
  inOptions: 'swatch swatches variant variants option options selector picker',
  inHidden: 'hidden sr visually hide invisible assistive noscript mobile',
  inPromotion: 'promo banner announcement cta ad ads advert advertisement sponsored',
  inButton: 'btn button buttons actions',
  inFooter: 'footer copyright legal disclaimer',
  inSidebar: 'sidebar aside rail',
  inByline: 'meta author byline date share social tags badge caption figure',
  inSlider: 'carousel slider swiper slick slide gallery',
  inDescription: 'description desc overview about intro summary',
  inRichText: 'rte prose richtext rich wysiwyg entry editor markdown',
  inDetails: 'spec specs specification specifications features feature details attributes benefits',
  inQuestions: 'faq faqs accordion answer question',
};
export type Part = keyof typeof PARTS;

const PART_BY_NAME = new Map(
  Object.entries(PARTS).flatMap(([part, list]) => [...names(list)].map((name) => [name, part as Part])),
);

/** `outer`, with the parts that the box is named as. */
export function partsOf(box: Box, outer: readonly Part[]): readonly Part[] {
  const words = box.names === '' ? [] : box.names.split(' ');
  words.push(box.element.attribs['aria-hidden'] === 'true' ? 'hidden' : box.tag);
  let parts = outer;
  for (const word of words) {
    const part = PART_BY_NAME.get(word);
    if (part && !parts.includes(part)) parts = [...parts, part];
  }
  return parts;
}

const TOPICS = [
  [
    'underRelated',
    anyName(`related, similar, recommended, also (?:like|bought|viewed|love), you (?:may|might), recently,
      more (?:from|like|to), bought together, pairs? (?:well|with), complete (?:the|your), latest, recent, popular,
      trending, blog, news, resources, articles, guides, explore, discover`),
  ],
  [
    'underReviews',
    anyName('reviews?, testimonials?, ratings?, comments?, (?:customers|clients|people) (?:are )?say\\w*'),
  ],
  [
    'underAppeal',
    anyName('newsletter, subscribe, sign up, contact, get in touch, follow, join, ready to, cart, need help'),
  ],
  [
    'underDetails',
    anyName('description, specifications?, specs, features, details, about, overview, ingredients, how, why, what'),
  ],
  ['underQuestions', anyName('faqs?, questions')],
] as const;
export type Topic = (typeof TOPICS)[number][0];

export function topicOf(heading: string): Topic | undefined {
  const words = heading.toLowerCase();
  return TOPICS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** What a site says to its visitors, rather than of its subject. */
export const APPEAL = anyName(`sign (?:up|in), log ?in, subscribe, cookies?, privacy, javascript, browser, cart,
  rights reserved, (?:learn|read|see|view|show) (?:more|all), shop now, please, e-?mail, out of 5, reviews?`);
export const PRICE =
  /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|円|元|zł|Kč|(?:USD|EUR|GBP|CHF|kr)\b)|\b(?:USD|EUR|GBP|CHF|Rs\.?)\s?\d/u;
