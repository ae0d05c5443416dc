// Content as HTML that stands alone: nothing in it runs, and its URLs need no base.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { BLOCKS, names } from '../tree/elements.ts';
import { imageUrl, resolverFor, type Resolve } from './urls.ts';
import { walk } from './walk.ts';

/** SVG's `animate` and `set` can give a link any URL. */
const LEFT_OUT = names('animate base embed head link meta noembed noframes noscript object script set style template');
const VOID = names('area br col hr img input source track wbr');
const URL_ATTRIBUTES = names('action background cite formaction href longdesc poster src xlink:href');
const LEFT_OUT_ATTRIBUTE = /^(?:on.*|ping|sizes|srcdoc|srcset|style)$/i;
/** The parser lets almost anything be a name. */
const PLAIN_NAME = /^[a-z][\w:.-]*$/i;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

const escaped = (text: string, pattern = /[&<>]/g): string => text.replace(pattern, (mark) => ESCAPES[mark]!);

export const preformatted = (text: string): string => `<pre>${escaped(text)}</pre>`;

export function toHtml(nodes: readonly AnyNode[], baseUrl: string): string {
  const resolve = resolverFor(baseUrl);
  const parts: string[] = [];
  for (const node of nodes) {
    walk([node], {
      text: (data) => void parts.push(escaped(data)),
      enter(element) {
        const { name } = element;
        if (LEFT_OUT.has(name) || isIdleGap(element)) return 'skip';
        if (!PLAIN_NAME.test(name)) return undefined;
        parts.push(`<${name}${attributesOf(element, resolve)}>`);
        return VOID.has(name) ? 'skip' : () => void parts.push(`</${name}>`);
      },
    });
    parts.push('\n');
  }
  return parts.join('').trim();
}

function attributesOf(element: Element, resolve: Resolve): string {
  const image = element.name === 'img' ? imageUrl(element, resolve) : null;
  return Object.entries({ ...element.attribs, ...(image && { src: image }) })
    .filter(([name]) => PLAIN_NAME.test(name) && !LEFT_OUT_ATTRIBUTE.test(name))
    .map(([name, given]) => {
      const isInlineImage = element.name === 'img' && given.startsWith('data:image/');
      const value = URL_ATTRIBUTES.has(name) && !isInlineImage ? resolve(given) : given;
      return value === null ? '' : ` ${name}="${escaped(value, /[&<>"]/g)}"`;
    })
    .join('');
}

/** A removed block leaves an empty `div`, which is needed only between words. */
function isIdleGap({ name, attribs, children, prev, next }: Element): boolean {
  const parts = (node: AnyNode | null): boolean =>
    !node || (isText(node) ? node.data.trim() === '' : isTag(node) && BLOCKS.has(node.name));
  return name === 'div' && children.length === 0 && Object.keys(attribs).length === 0 && parts(prev) && parts(next);
}
