import type { Advice, Why } from '@crawlfleet/client';
import { maskTypedUrl } from '@crawlfleet/url';
import { html, type Content, type Html } from './html.ts';
import type { View } from './layout.ts';
import { pageCards, type PageContents } from './page-view.ts';
import { card, crawlPath, muted, outsideLink, whyLink, withInlineCode } from './parts.ts';

export interface OfferedAdvice extends Advice {
  /** Stands for its steps, so that a button does only what was shown. */
  id: string;
  /** Why there is no button. */
  refusal: string | null;
}

export interface WhyPage {
  asked: Why;
  advice: OfferedAdvice[];
  contents: PageContents;
  notice?: string;
}

export function whyForm(crawl: string, url = ''): Html {
  return html`<form class="row" action="${crawlPath(crawl, '/why')}">
    <label class="grows">URL or path <input name="url" value="${url}" required /></label><button>Ask why</button>
  </form>`;
}

const badge = (outcome: string): Html => html`<span class="badge ${outcome}">${outcome.replace('_', ' ')}</span>`;

function heading(crawl: string, title: Content): Html {
  return html`<p><a href="${crawlPath(crawl)}">← ${crawl}</a></p>
    <h1 dir="auto">${title}</h1>`;
}

function answerCard(crawl: string, why: Why): Html {
  const { url, urlCharset, outcome, sentence, chain, destination, notInSearch } = why;
  const path = html`<h2>Path from a seed</h2>
    <ol class="list">
      ${chain.map((each) => html`<li>${whyLink(crawl, each, urlCharset)}</li>`)}
    </ol>`;
  const copy =
    notInSearch?.url && html`<a href="${crawlPath(crawl, '/why', { url: notInSearch.url })}">See that page.</a>`;
  return html`<section class="card">
    <p>${badge(outcome)} ${outsideLink(url, why.readableUrl)}</p>
    <p>${withInlineCode(sentence)}</p>
    ${destination && html`<p>It ends at ${whyLink(crawl, destination.url, destination.urlCharset)}. ${withInlineCode(destination.sentence)}</p>`}
    ${notInSearch && html`<p>${notInSearch.message} ${copy}</p>`} ${chain.length > 1 && path}
    ${
      why.isWaiting &&
      html`<noscript
        ><p><a href="${crawlPath(crawl, '/why', { url })}">Look again</a></p></noscript
      >`
    }
    ${chain.length === 1 && muted('It is a seed.')}
  </section>`;
}

function adviceCard(crawl: string, { url, obstacles }: Why, advice: OfferedAdvice[]): Content {
  if (obstacles.length === 0) return null;
  const ways = advice.map(({ id, sentence, command, refusal }, index) => {
    const button = html`<form method="post" action="${crawlPath(crawl, '/why')}">
      <input type="hidden" name="url" value="${url}" /><input type="hidden" name="advice" value="${id}" />
      <button aria-describedby="advice-${index}">Do this now</button>
    </form>`;
    return html`<p id="advice-${index}"><strong>${sentence}</strong></p>
      <pre class="source command">${command}</pre>
      ${refusal === null ? button : muted(['This page cannot do it. ', withInlineCode(refusal)])}`;
  });
  const items = obstacles.map(({ message }) => html`<li>${withInlineCode(message)}</li>`);
  return card(
    'In its way',
    html`<ul class="list">
      ${items}
    </ul>`,
    ways,
  );
}

export function whyView(crawl: string, { asked, advice, contents, notice }: WhyPage): View {
  const why = asked.twin ?? asked;
  const title = why.row?.title || why.readableUrl;
  const body = html`<div id="why" class="stack" ${why.isWaiting && html`data-live`}>
      ${heading(crawl, title)} ${notice && html`<p class="notice" role="status">${notice}</p>`}
      ${asked.twin && html`<p class="notice">You asked about ${asked.readableUrl}. ${asked.sentence}</p>`}
      ${answerCard(crawl, why)} ${adviceCard(crawl, why, advice)} ${pageCards(crawl, why, contents)}
    </div>
    ${card('Look up another URL', whyForm(crawl))}`;
  return { title, body };
}

/** The form alone. `refusal` says why `typed` is no URL. */
export function lookUpView(crawl: string, typed = '', refusal?: string): View {
  const title = 'Look up a URL';
  const body = html`${heading(crawl, title)}
    <section class="card">
      ${refusal ? html`<p class="notice bad" role="alert">${refusal}</p>` : muted('Learn what happened to a URL in this crawl, and how to get its page.')}
      ${whyForm(crawl, maskTypedUrl(typed))}
    </section>`;
  return { title, body };
}
