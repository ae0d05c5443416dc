// What an element, a text or a script says about whether a page's content is still to come.
import type { Tokenizer } from './tokenizer.ts';

/** `root` is where frameworks mount an app, `main` where a page keeps its content, and `slot` what a script could fill. */
export type Hint = 'root' | 'main' | 'slot' | 'spinner';

const names = (list: string): Set<string> => new Set(list.split(' '));

const CONTAINERS = names('div section main article ul ol table tbody');
const ROOT_ID =
  /^(?:_*(?:root|app|application|next|nuxt|gatsby|docusaurus|svelte|elm)|(?:q|react|vue|my)-?(?:app|root)|app-?root)$/i;
const ROOT_ELEMENT = /-(?:root|app|outlet)$|^(?:router|ng|ui)-view$/;
const ROOT_ATTRIBUTES = ['ng-view', 'ui-view', 'data-reactroot'];
const MAIN_ID = /^(?:main|content|main-?content)$/i;
const OVERLAY = /modal|portal|toast|overlay|lightbox|popup|tooltip|fb-root|comments|disqus|\bads?\b|^top$/i;
const SPINNER = /(?<![a-z])(?:spinner|(?:pre)?loader|(?<!lazy.)loading|skeleton)(?![a-z])/i;

const BOILERPLATE_ELEMENTS = names('header footer nav aside noscript template dialog');
const BOILERPLATE_ROLES = names('banner navigation contentinfo complementary dialog search');
const PARTS = 'header|footer|nav|navbar|navigation|menu|sidebar|topbar|masthead|breadcrumbs?|cookies?|consent';
/** `site-footer` and `cookie-banner`, but not `has-sidebar` or `menu-open`, which wrap a whole page. */
const BOILERPLATE_NAME = new RegExp(
  `(?:^|\\s)(?:(?:site|page|main|top|app|global)[-_]?)?(?:${PARTS})(?:[-_]?(?:bar|box|banner|notice|links|wrap|wrapper|container))?(?:\\s|$)`,
  'i',
);

const LOADING =
  /^\P{L}*(?:loading|please wait|chargement|cargando|carregando|caricamento|lädt|wird geladen|загрузка|正在加载|加载中|載入中|読み込み中|로딩)(?:\P{L}*$|.{0,40}(?:\.\.\.|…)\s*$)/iu;
const ASKS_FOR_SCRIPTS = /\b(?:enable|turn on|activate|requires?) javascript\b|\bjavascript (?:is required|enabled)/i;
const TEMPLATE_SYNTAX = /\{\{[^{}]+\}\}/;

const MIN_STATE_BYTES = 2000;
const SCRIPT_START_BYTES = 200;
const STATE =
  /^\s*(?:(?:window|self)\.|(?:var|let|const)\s+)[\w$]*(?:state|data|props|nuxt|store|context|next_f)[\w$]*\s*[=.]/i;
/** A year or an address that a script writes is not a page's content. */
const WRITES_BLOCK = /document\.write(?:ln)?\(\s*['"`]\s*<(?:div|p|h[1-6]|ul|li|table|tr)\b/;

const nameOf = (tag: Tokenizer): string => `${tag.attribute('id') ?? ''} ${tag.attribute('class') ?? ''}`;

export function hintOf(name: string, tag: Tokenizer): Hint | null {
  if (name === 'img') return SPINNER.test(tag.attribute('src')?.split('/').at(-1) ?? '') ? 'spinner' : null;
  if (name.includes('-')) return ROOT_ELEMENT.test(name) ? 'root' : 'slot';
  if (!CONTAINERS.has(name) && name !== 'span') return null;
  const id = tag.attribute('id') ?? '';
  if (ROOT_ID.test(id) || ROOT_ATTRIBUTES.some((attribute) => tag.attribute(attribute) !== null)) return 'root';
  if (SPINNER.test(nameOf(tag))) return 'spinner';
  if (name === 'main' || MAIN_ID.test(id)) return 'main';
  return id !== '' && name !== 'span' && !OVERLAY.test(id) ? 'slot' : null;
}

/** What all of a site's pages have around their content, or what is not shown. */
export function isBoilerplate(name: string, tag: Tokenizer): boolean {
  if (BOILERPLATE_ELEMENTS.has(name)) return true;
  if (!CONTAINERS.has(name)) return false;
  if (BOILERPLATE_ROLES.has(tag.attribute('role') ?? '')) return true;
  // A manual names each section after its heading, which may be "Cookies".
  return BOILERPLATE_NAME.test(name === 'section' ? (tag.attribute('class') ?? '') : nameOf(tag));
}

export function isLoadingNotice(text: string): boolean {
  return LOADING.test(text) || ASKS_FOR_SCRIPTS.test(text) || TEMPLATE_SYNTAX.test(text);
}

/** It holds an app's state, or writes the page itself. */
export function scriptFillsPage(tag: Tokenizer, source: Buffer): boolean {
  if (source.length < MIN_STATE_BYTES) return WRITES_BLOCK.test(source.toString('latin1'));
  return tag.attribute('type') === 'application/json' || STATE.test(source.toString('latin1', 0, SCRIPT_START_BYTES));
}
