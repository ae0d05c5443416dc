// What the lists of results share with a page's details.
import { formatCount, type Json } from '@crawlfleet/model';
import { html, type Content, type Html } from './html.ts';
import { crawlPath, muted } from './parts.ts';

const MAX_CHARACTERS_SHOWN = 200_000;

const textOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** A list has an entry for each value, since a value may hold any separator. What is cut says so. */
export function valueView(value: Json | undefined, most = { values: Infinity, characters: Infinity }): Content {
  const shown = (each: Json): Html => {
    const text = textOf(each);
    const rest = text.length - most.characters;
    if (rest <= 0) return html`<bdi>${text}</bdi>`;
    return html`<bdi>${text.slice(0, most.characters)}…</bdi> <span class="muted">(${formatCount(rest)} more)</span>`;
  };
  if (value === undefined || value === null) return null;
  if (!Array.isArray(value)) return shown(value);
  if (value.length < 2) return value.map(shown);
  const rest = value.length - most.values;
  return html`<ul class="values">
    ${value.slice(0, most.values).map((each) => html`<li>${shown(each)}</li>`)}
    ${rest > 0 && html`<li class="muted">${formatCount(rest)} more</li>`}
  </ul>`;
}

/** `whole` names what gives all of a long text. */
export function sourceText(text: string, whole: Html): Html {
  const isCut = text.length > MAX_CHARACTERS_SHOWN;
  return html`<pre class="source" dir="auto">${text.slice(0, MAX_CHARACTERS_SHOWN)}</pre>
    ${isCut && muted(html`These are its first ${formatCount(MAX_CHARACTERS_SHOWN)} characters. ${whole} gives all.`)}`;
}

/** The top of the picture, which leads to all of it. */
export function screenshotLink(crawl: string, url: string): Html {
  const path = `/api${crawlPath(crawl, '/screenshot', { url })}`;
  return html`<a class="screenshot" href="${path}"><img src="${path}" alt="Screenshot of ${url}" loading="lazy" /></a>`;
}
