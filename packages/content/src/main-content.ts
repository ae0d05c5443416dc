import { Element, Text, type AnyNode, type Document } from 'domhandler';
import { findAnchors, type Anchors } from './sections/anchors.ts';
import { textSections, type Section } from './sections/sections.ts';
import { Removals } from './selection/remove.ts';
import { selectContent, type ContentSelectors } from './selection/select-content.ts';
import { HEADINGS } from './tree/elements.ts';
import { baseHrefs } from './tree/parse.ts';
import { plainText } from './tree/plain-text.ts';
import type { Block } from './write/blocks.ts';
import { toHtml } from './write/html.ts';
import { markdownBlocks, printMarkdown } from './write/markdown.ts';
import { printText, textBlocks, toText } from './write/text.ts';
import { collapseSpace, isNotText, walk } from './write/walk.ts';

export type ContentForm = 'text' | 'markdown' | 'html' | 'headings' | 'sections' | 'outline';

export interface MainContent {
  text?: string;
  markdown?: string;
  /** Without scripts and styles, and with absolute URLs. */
  html?: string;
  /** The text of each heading, and of each term of a definition list. */
  headings?: string[];
  /** Absent if the content has no headings to be cut at, as in plain text. */
  sections?: Section[];
  /** What `markdown` was printed from. Absent if it came as Markdown. */
  outline?: { blocks: Block[]; anchors?: Anchors };
  /** `--content` matched nothing. */
  isUnmatched?: boolean;
}

/** A page's content without its navigation, in each of the forms. The tree is left as it was. */
export function mainContent(
  document: Document,
  url: string,
  forms: readonly ContentForm[],
  selectors: ContentSelectors,
): MainContent {
  const base = forms.includes('markdown') || forms.includes('html') ? baseOf(document, url) : url;
  const anchors = forms.includes('sections') || forms.includes('outline') ? findAnchors(document) : undefined;
  const removals = new Removals();
  try {
    const { nodes, title, isUnmatched } = selectContent(document, selectors, removals);
    return { ...write(nodes, title, base, forms, anchors), isUnmatched };
  } finally {
    removals.undo();
  }
}

/** Text leaves out a headline that the row's title has. Markdown is a document of its own, and keeps it. */
function write(
  nodes: AnyNode[],
  title: Element | undefined,
  base: string,
  forms: readonly ContentForm[],
  anchors: Anchors | undefined,
): MainContent {
  const titled = title ? [title, ...nodes] : nodes;
  const body = forms.includes('text') || forms.includes('sections') ? textBlocks(nodes) : [];
  const sections = forms.includes('sections') && textSections(textBlocks(title ? [title] : []), body, anchors);
  return {
    ...(forms.includes('text') && { text: sections ? sections.map(({ text }) => text).join('\n\n') : printText(body) }),
    ...(sections && { sections }),
    ...(forms.includes('markdown') && asMarkdown(markdownBlocks(titled, base), forms, anchors)),
    ...(forms.includes('html') && { html: toHtml(titled, base) }),
    ...(forms.includes('headings') && { headings: headingsOf(titled) }),
  };
}

function asMarkdown(blocks: Block[], forms: readonly ContentForm[], anchors?: Anchors): MainContent {
  const markdown = printMarkdown(blocks);
  return markdown !== '' && forms.includes('outline') ? { markdown, outline: { blocks, anchors } } : { markdown };
}

export function plainContent(html: string, url: string, forms: readonly ContentForm[]): MainContent {
  const text = plainText(html);
  const paragraphs = (): Element[] => text.split('\n').map((line) => new Element('p', {}, [new Text(line)]));
  return {
    ...(forms.includes('text') && { text }),
    ...(forms.includes('markdown') && asMarkdown(markdownBlocks(paragraphs(), url), forms)),
    ...(forms.includes('html') && { html: toHtml(paragraphs(), url) }),
    ...(forms.includes('headings') && { headings: [] }),
  };
}

export function baseOf(document: Document, url: string): string {
  return URL.parse(baseHrefs.get(document) ?? '', url)?.href ?? url;
}

function headingsOf(nodes: AnyNode[]): string[] {
  const headings: string[] = [];
  walk(nodes, {
    text() {},
    enter(element) {
      if (!HEADINGS.has(element.name) && element.name !== 'dt') return isNotText(element) ? 'skip' : undefined;
      const heading = collapseSpace(toText(element.children)).trim();
      if (heading !== '') headings.push(heading);
      return 'skip';
    },
  });
  return headings;
}
