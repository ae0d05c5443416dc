// The scanner builds no tree, so it is checked against one that the standard's full algorithm built.
import { load } from 'cheerio';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveUrl } from '@crawlfleet/url';
import { ORIGIN, read } from '../test-pages.ts';

const HTML = 'http://www.w3.org/1999/xhtml';
const SVG = 'http://www.w3.org/2000/svg';

function* elementsOf(node) {
  for (const child of node.children ?? []) {
    // A template's content hangs under it as a document of its own.
    if (!child.attribs) continue;
    yield child;
    yield* elementsOf(child);
  }
}

function byCheerio(html) {
  const $ = load(html, { scriptingEnabled: false });
  const elements = [...elementsOf($.root()[0])];
  const named = (name, namespace = HTML) =>
    elements.filter((each) => each.name === name && each.namespace === namespace);
  const pageUrl = `${ORIGIN}/dir/page`;
  const baseHref = named('base').find(({ attribs }) => 'href' in attribs)?.attribs.href;
  const base = URL.parse(baseHref ?? '', pageUrl) ?? new URL(pageUrl);
  const references = [
    ...[...named('a'), ...named('area'), ...named('a', SVG)].map(({ attribs }) => attribs.href),
    ...named('iframe').map(({ attribs }) => attribs.src || undefined),
  ];
  const links = references.flatMap((reference) => (reference === undefined ? [] : resolveUrl(reference, base)));
  const [title] = named('title');
  return {
    title: title
      ? $(title)
          .text()
          .split(/[\t\n\f\r ]+/)
          .filter(Boolean)
          .join(' ')
      : null,
    links: new Set(links.filter((link) => typeof link === 'string')),
  };
}

async function agrees(html) {
  const { title, links } = await read(html);
  expect({ title, links: new Set(links) }).toEqual(byCheerio(html));
}

const joined = (piece, maxLength) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));
const oneOf = (pieces) => fc.constantFrom(...pieces.split('|'));

const text = joined(oneOf('a|b c|中|/|?|=|#|&amp;|&amp|&copy|&#x41;|&#0;|&notit;|&| |\n|\r\n|\0|%41|..'), 4);
const attribute = fc
  .tuple(oneOf(' |\n|/| x | x=">" | x=y '), oneOf('href|HREF|src|hre|data-href'), oneOf('=| = '), oneOf(`"|'|`), text)
  .map(([gap, name, equals, quote, value]) => gap + name + equals + quote + value + quote);
const link = fc
  .tuple(oneOf('a|A|a|area|base|abbr'), joined(attribute, 2), oneOf('>|/>| >'))
  .map(([name, attributes, end]) => `<${name}${attributes}${end}`);
const numberedLink = fc.nat(999).map((number) => `<a href=n${number}></a>`);

const RAW_TEXT = 'title|TITLE|script|style|textarea|xmp|iframe|noembed|noframes';
const DEBRIS = `<|>|</|<!|<?|<!--|-->|--!>|-|<!-->|<![CDATA[|]]>|"|'|<!doctype html>|<iframe src=f>|</scriptx>`;

test('agrees with cheerio on tag soup', async () => {
  const tag = fc
    .tuple(oneOf('<|</|</'), oneOf(`${RAW_TEXT}|script|template|noscript|div|p|b|a|head|body`), oneOf('>|>|>| >|/>|'))
    .map((parts) => parts.join(''));
  const soup = joined(fc.oneof(text, link, numberedLink, tag, tag, oneOf(DEBRIS)), 30);
  await fc.assert(fc.asyncProperty(soup, agrees), { seed: 3, numRuns: Number(process.env.RUNS ?? 2000) });
});

test('agrees with cheerio on nested SVG, MathML and templates', async () => {
  const names = oneOf('svg|svg|math|foreignObject|desc|mi|annotation-xml|g|template|div|span|title|style|script');
  const leaf = fc.oneof(text, numberedLink, oneOf('<title>t</title>|<path/>|<br>|<svg/>|<![CDATA[><a href=c></a>]]>'));
  const nodes = fc.memo((depth) => {
    if (depth <= 1) return joined(leaf, 2);
    const element = fc.tuple(names, nodes()).map(([name, inner]) => `<${name}>${String(inner)}</${name}>`);
    return joined(fc.oneof(leaf, element, element), 3);
  });
  await fc.assert(fc.asyncProperty(nodes(5), agrees), { seed: 3, numRuns: Number(process.env.RUNS ?? 2000) });
});
