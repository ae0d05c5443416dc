import { describe, expect, test } from 'vitest';
import { outermostMatches } from './selection/selectors.ts';
import { documentOf } from './test-documents.ts';
import { MAX_TREE_ELEMENTS, parseTree } from './tree/parse.ts';

function read(html: string, { type, ...selectors } = {}) {
  const { note, ...content } = documentOf(html, type).mainContent(['text', 'markdown', 'headings'], selectors);
  return { ...content, fallback: note?.code === 'fallback' ? note.message : undefined };
}
const wordsOf = (html: string, options?): string => (read(html, options).text ?? '').replace(/\s+/g, ' ').trim();

const sentence = (word: string): string =>
  `The ${word} was seen from the harbour wall on Tuesday, and the pilots say that it will stay for a week.`;
const paragraphs = (...words: string[]): string => words.map((word) => `<p>${sentence(word)}</p>`).join('');
const MENU = '<ul><li><a href=/a>Junk one</a><li><a href=/b>Junk two</a><li><a href=/c>Junk three</a></ul>';
const BODY = `<h1>Tides</h1>${paragraphs('whale')}<pre>tide --high</pre>`;

describe('a manual keeps its heading, words and code, and loses its navigation', () => {
  test.each([
    ['a main role', `<div class=top>Junk</div><div role=main>${BODY}</div><div class=footer>Junk</div>`],
    ['navigation within main', `<main><nav>${MENU}</nav>${BODY}<div class=pagination-nav>${MENU}</div></main>`],
    [
      'a heading above main',
      `<header><h1>Tides</h1>${MENU}</header><main>${BODY.replace('<h1>Tides</h1>', '')}</main>`,
    ],
    ["the site's name in an h1", `<header><h1><a href=/>Junk</a></h1></header>${BODY}<footer>Junk</footer>`],
    [
      'tables that lead to the next page',
      `<div class=navheader><table><tr><th>Junk, a long chapter<td><a accesskey=n href=n>Next</a></table></div>${BODY}`,
    ],
    ['menus without names', `<div>${MENU}</div><div id=content>${BODY}</div><div>${MENU}</div>`],
    ['an unclosed nav', `<nav>${MENU}<div>${BODY}</div>`],
    ['a noscript', `<div id=app></div><noscript><article>${BODY}</article></noscript>`],
    ['a request for scripts', `<body><noscript>Junk needs JavaScript.</noscript>${BODY}`],
    ['a page that a script would show', `<nav>${MENU}</nav><div hidden>${BODY}</div>`],
    ['buttons and notices', `<div class=cookie-box>Junk <button>OK</button></div>${BODY}<button>Junk</button>`],
    ['hidden text', `<main>${BODY}<p hidden>Junk<div role=dialog>Junk</div></main>`],
    ['a claim to be an article', `<meta property=og:type content=article><main>${BODY}</main>`],
  ])('with %s', (_, html) => {
    expect(wordsOf(html)).toBe(`Tides ${sentence('whale')} tide --high`);
    expect(read(html).markdown).toMatch(/^# Tides\n/);
  });

  test.each([
    '<h2>Tides<a class=headerlink href=#t>¶</a></h2>',
    '<h2><a class=anchor href=#t>§</a>Tides</h2>',
    '<h2>Tides<span><a href=#t>#</a></span></h2>',
    '<h2>Tides<a class=hash-link href=#t>&#8203;</a></h2>',
    '<h2 id=t><a class=header-anchor href=#t>Tides</a></h2>',
    '<h2 class=header-anchor>Tides</h2>',
    '<h2>Tides<span class=mw-editsection>[<a href=/edit>edit</a>]</span></h2>',
    '<div><h2>Tides</h2><a class=anchor-link href=#t><span>Section titled Tides</span></a></div>',
  ])('%s is a plain heading', (html) => expect(read(`<main>${html}</main>`).markdown).toBe('## Tides'));
});

describe('nothing goes for its name or its tag alone', () => {
  const cases = [
    '<section id=pagination><h2>Kept</h2><p><a href=/cursors>Cursors and their limits</a></section>',
    '<div id=navigation><h2>Navigation</h2><a href=/routes>Kept routes and their guards</a></div>',
    '<div class=sidebar>Kept is the name of this component.</div>',
    '<aside class=warning>Kept: <a href=/backup>back up</a> first.</aside>',
    '<div role=tabpanel>First</div><div role=tabpanel hidden>Kept</div>',
    '<a href=#mac>Mac</a><div id=mac style="display:none">Kept</div>',
    '<ul class=menu><li><a href=a.zip>Kept for Windows</a><li><a href=a.tar.gz>Linux</a></ul>',
    '<form><div class=product-header><span class=price>Kept 12 €</span></div><button>Buy</button></form>',
    '<pre><span class=comment>// Kept</span></pre>',
    '<h3><button aria-expanded=false>Kept?</button></h3>',
    '<blockquote>Words<footer><a href=/who>Kept</a></footer></blockquote>',
    '<p>The <a href=#op>#</a>Kept operator',
  ];
  test.each(cases)('%s', (html) => {
    const page = `<h1>Tides</h1>${paragraphs('whale', 'seal', 'tern')}${html}`;
    expect(wordsOf(`<main>${page}</main>`)).toContain('Kept');
    expect(wordsOf(page)).toContain('Kept');
  });

  test('a page that is all navigation keeps it', () => {
    expect(wordsOf(`<nav>${MENU}</nav>`)).toMatch(/Junk one.*Junk three/);
  });
});

describe('an article', () => {
  const article = (within: string, after = ''): string => `<title>Whale seen - The Post</title>
    <meta property=og:url content=https://site.example/whale>
    <meta property=og:type content=article><main><h1>Whale seen</h1><p>By Junk</p>
    <div class=text>${paragraphs('whale', 'seal')}${within}${paragraphs('tern', 'gull')}</div>${after}</main>`;
  const whole = ['whale', 'seal', 'tern', 'gull'].map(sentence).join(' ');

  test.each([
    '<figure><img src=a.jpg><figcaption>Junk at dawn</figcaption></figure>',
    '<div class=share-tools>Junk: <a href=/mail>Mail</a></div>',
    '<p>Related: <a href=/other>Junk is seen in another harbour</a></p>',
    `<h3>More junk</h3>${MENU}`,
    `<div class=newsletter-box>${paragraphs('junk')}</div>`,
    '<p>Advertisement</p>',
  ])('loses %s', (extra) => expect(wordsOf(article(extra))).toBe(whole));

  test.each([
    '<aside class=warning>Kept: stay off the wall.</aside>',
    '<ul><li><a href=report.pdf>Kept report of the pilots</a></ul>',
    '<div class=social-embed><blockquote>Kept</blockquote></div>',
    '<h2>Kept</h2>',
    '<p><a href=https://shop.example/boots>Kept boots are sold here</a></p>',
  ])('keeps %s', (part) => expect(wordsOf(article(part))).toContain('Kept'));

  test('loses comments that are longer than itself', () => {
    expect(wordsOf(article('', `<div id=comments>${paragraphs('junk').repeat(12)}</div>`))).toBe(whole);
  });

  test.each([
    '<section role=doc-endnotes><ol><li>Kept, page four. <a href=#r1>↩</a></ol></section>',
    '<aside class=footnotes><ol><li><a href=/log>Kept in the log of the harbour</a></ol></aside>',
  ])('keeps its notes, beside its body or within: %s', (notes) => {
    expect(wordsOf(article('', notes))).toContain('Kept');
    expect(wordsOf(article(notes))).toContain('Kept');
  });

  test('is whole when it comes in parts', () => {
    expect(wordsOf(article('', `<hr><div class=text>${paragraphs('skua')}</div>`))).toContain('skua');
  });

  test('keeps its headline and pictures in Markdown', () => {
    const { markdown, headings } = read(article('<figure><img src=a.jpg alt=Fin><figcaption>Junk</figure>'));
    expect(markdown).toMatch(/^# Whale seen\n[^]*guide\/a\.jpg/);
    expect(headings).toEqual(['Whale seen']);
  });

  test('has its headline in its text too, if the title does not say it', () => {
    expect(wordsOf(article('').replace('Whale seen - ', ''))).toBe(`Whale seen ${whole}`);
  });
});

describe('a heading above the content', () => {
  const page = (above: string): string => `${above}<main>${BODY}</main>`;

  test('stays if it names the subject', () => {
    expect(read(page('<div class=header><h1>Harbour API</h1></div>')).headings).toEqual(['Harbour API', 'Tides']);
  });

  test.each(['<h1><a href=/>Junk</a></h1>', '<div class=logo><h1>Junk</h1></div>', '<h1>Tides</h1>'])(
    'goes if it is %s',
    (above) => expect(read(page(above)).headings).toEqual(['Tides']),
  );

  test("is Doxygen's title", () => {
    const html = `<meta name=generator content="Doxygen 1.9"><div id=projectname>Junk</div><div class=header>
      <div class=summary>${MENU}</div><div class=headertitle><div class=title>Tide Class</div></div></div>
      <div class=contents>${BODY}</div>`;
    expect(read(html).markdown).toMatch(/^# Tide Class\n\n# Tides\n/);
  });
});

describe('a thread', () => {
  const post = (body: string, n: number): string => `<div class="post n${n}">
    <div class=author><h4>sailor${n}</h4><div>Junk rank</div></div><time>May ${n + 1}</time>
    <div class=body>${body}</div><div class=signature>${sentence('junk')}</div><a href=/like>Junk</a></div>`;
  const thread = (head: string, ...bodies: string[]): string =>
    `${head}<main><h1>Mooring</h1><div>${bodies.map(post).join('')}</div><div>${paragraphs('junk')}</div></main>`;
  const opening = ['whale', 'seal', 'tern', 'gull', 'skua', 'auk', 'eel', 'cod', 'ray', 'dab'];

  test.each([
    '',
    '<meta property=og:type content=article>',
    '<script type=application/ld+json>{"@type":"DiscussionForumPosting"}</script>',
  ])('keeps short replies with their authors and dates, given "%s"', (head) => {
    expect(wordsOf(thread(head, paragraphs(...opening), 'Use a longer line.', 'That worked.'))).toBe(
      `Mooring sailor0 May 1 ${opening.map(sentence).join(' ')} sailor1 May 2 Use a longer line. sailor2 May 3 That worked.`,
    );
  });

  test('has a quoted paragraph once, and keeps an excerpt', () => {
    const quotes = [`<blockquote>${sentence('whale')}</blockquote>Where?`, '<blockquote>for a week</blockquote>Why?'];
    const words = wordsOf(thread('', paragraphs(...opening), ...quotes));
    expect(words).toMatch(/May 2 Where\? sailor2 May 3 for a week Why\?$/);
  });
});

describe('a shop', () => {
  const times = (count: number, make: (n: number) => string): string =>
    Array.from({ length: count }, (_, n) => make(n)).join('');
  const card = (name: string) => (n: number) => `<div class=card><img class=photo src=${n}.jpg>
    <div class=title><a class=link href=/p${n}>${name} ${n}</a></div><div class=price>$${n + 10}.00</div></div>`;
  const newsletter = `<form class=newsletter><div class=note>Junk: sign up for our e-mail</div></form>`;

  test("keeps a product's name, price, description and table, and loses other products", () => {
    const words = wordsOf(`<meta property=og:type content=product><main><div class=top><h1>Deck boots</h1>
      <div class=price>$89.00</div></div><div class=description>${paragraphs('whale', 'seal', 'tern', 'gull')}</div>
      <table class=specs><tr><th>Weight<td>900 g</table>
      <div class=related><h2>You may also like</h2><div class=grid>${times(8, card('Junk'))}</div></div>${newsletter}</main>`);
    expect(words).toBe(`Deck boots $89.00 ${['whale', 'seal', 'tern', 'gull'].map(sentence).join(' ')} Weight 900 g`);
  });

  test.each(['', '<meta property=og:type content=article>'])(
    'keeps every item and price of a list, given "%s"',
    (head) => {
      const words = wordsOf(`${head}<main><h1>Boots</h1><div class=intro>${paragraphs('whale', 'seal')}</div>
      <div class=grid>${times(300, card('Boot'))}</div>${newsletter}</main>`);
      expect(words).toContain(times(300, (n) => ` Boot ${n} $${n + 10}.00`));
      expect(words).not.toContain('Junk');
    },
  );

  test('keeps an answer that a click unfolds', () => {
    const faq = `<div class=faq><div><h3>Why?</h3><div style="display:none">${sentence('skua')}</div></div></div>`;
    expect(wordsOf(`<main><h1>Boots</h1>${paragraphs('whale', 'seal')}${faq}</main>`)).toContain('skua');
  });
});

describe('--content and --drop', () => {
  const html = '<nav class=a>One <b class=a>two</b></nav><main><p>Three<p class=a>Four <i>five</i></main>';

  test('--content is believed, and gives each match once', () => {
    expect(wordsOf(html, { content: '.a' })).toBe('One two Four five');
  });

  test('--drop works with it and without', () => {
    expect(wordsOf(html, { content: '.a', drop: ['nav', 'i'] })).toBe('Four');
    expect(wordsOf(html, { drop: ['p:first-child'] })).toBe('Four five');
  });

  test('a --content that matches nothing is reported', () => {
    expect(read(html, { content: '#none' })).toMatchObject({
      text: 'Three\n\nFour five',
      fallback: expect.stringContaining('--content matches nothing'),
    });
  });

  test('a quadratic selector is stopped by its count of steps', () => {
    const list = parseTree('<p>'.repeat(1000)).document;
    expect(outermostMatches(list, 'p', 100_000)).toHaveLength(1000);
    expect(() => outermostMatches(list, 'p:nth-child(2)', 100_000)).toThrow(/too many steps/);
  });
});

describe('any page gives text', () => {
  test('an empty one', () => expect(read('')).toEqual({ text: '', markdown: '', headings: [] }));

  test('a table of 8,000 rows', () => {
    const { text, fallback } = read(`<table>${'<tr><td>cell<td>cell'.repeat(8000)}</table>`);
    expect([text?.match(/cell/g)?.length, fallback]).toEqual([16_000, undefined]);
  });

  test('one that nests 5,000 deep', () => expect(wordsOf(`${'<div><b>'.repeat(2500)}Deep`)).toBe('Deep'));

  test('one past the limit, which says so', () => {
    const html = `<script>junk()</script>First *word*${'<br>'.repeat(MAX_TREE_ELEMENTS)}Last`;
    expect(read(html)).toMatchObject({
      text: 'First *word*\nLast',
      markdown: expect.stringContaining('First \\*word\\*'),
      fallback: expect.stringContaining('250,000 elements'),
    });
  });

  test('one whose unclosed link would be copied into every paragraph', () => {
    const { text, fallback } = read(`<p><a href="${'x'.repeat(50_000)}">${'<p>word'.repeat(1000)}`);
    expect([text?.match(/word/g)?.length, fallback]).toEqual([1000, expect.stringContaining('unclosed tags')]);
  });

  test('XHTML, whose script may close itself', () => {
    expect(wordsOf('<head><script src="a.js"/></head><p>Shown</p>', { type: 'application/xhtml+xml' })).toBe('Shown');
  });
});

test('main content and cheerio share one tree, which finding the content leaves as it was', () => {
  const html = `<nav>${MENU}</nav><main>${BODY}<p class=ad>Junk<table><tr><td class=ad>Junk<td>x</table></main>`;
  const document = documentOf(html);
  const links = (): unknown[] =>
    document
      .$('*')
      .toArray()
      .flatMap((node) => [node, node.parent, node.prev, node.next]);
  const before = links();
  expect(document.mainContent(['text'], { drop: ['.ad'] }).text).not.toContain('Junk');
  expect(document.$.root()[0]).toBe(document.tree.document);
  expect(document.$.html()).toBe(documentOf(html).$.html());
  expect(links().every((node, index) => node === before[index])).toBe(true);
});

test('headings include the terms of a definition list', () => {
  expect(read('<h1>Tides</h1><dl><dt>ebb<dd>Going out</dl>').headings).toEqual(['Tides', 'ebb']);
});

test('links are resolved against the base element', () => {
  expect(read('<base href=/other/><main><a href=a>A</a></main>').markdown).toBe('[A](https://site.example/other/a)');
});

describe('a page that calls itself an article', () => {
  const ARTICLE = '<meta property=og:type content=article><h1>Tides</h1>';
  const story = paragraphs('whale', 'seal', 'tern', 'gull', 'skua', 'shag');

  test.each([
    ['a closing section', `<h2>Related posts</h2><div>Junk, 3 May</div>`],
    ['a closing section in a wrapper', `<div><div><h3>About the author</h3></div>${paragraphs('Junk')}</div>`],
    ['a form', '<form><label>Junk name <input name=name></label></form>'],
  ])('loses %s, and keeps what follows', (_, extra) => {
    const words = wordsOf(`${ARTICLE}<article>${story}${extra}<h2>Sources</h2>${paragraphs('eel')}</article>`);
    expect(words).not.toContain('Junk');
    expect(words).toContain(`Sources ${sentence('eel')}`);
  });

  test('keeps the paragraphs that go on after a closing heading', () => {
    const html = `${ARTICLE}<article>${story}<h2>Related posts</h2>${MENU}${paragraphs('eel')}</article>`;
    expect(wordsOf(html)).toContain(sentence('eel'));
  });

  test('keeps its list if its only paragraphs are a blurb', () => {
    const items = Array.from({ length: 60 }, (_, day) => `<li><a href=/${day}>Tide table of day ${day}</a>`).join('');
    const words = wordsOf(`<main>${ARTICLE}<div>${paragraphs('whale', 'seal')}</div><ul>${items}</ul></main>`);
    expect(words).toContain(sentence('whale'));
    expect(words).toContain('Tide table of day 59');
  });
});

test("a product's description stays if it is in a drawer", () => {
  const drawer = (name, word) => `<div class=${name}><div role=dialog>${paragraphs(word)}</div></div>`;
  const words = wordsOf(`<main>${BODY}${drawer('product-details', 'seal')}${drawer('newsletter', 'Junk')}</main>`);
  expect(words).toContain(sentence('seal'));
  expect(words).not.toContain('Junk');
});
