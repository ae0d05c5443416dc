import { expect, test } from 'vitest';
import { parseLines } from '../support/cli.ts';
import { quickCommandLine } from '../support/fleet.ts';
import { docx, epub, line, lockedPdf, odt, pdf, pdfLink, PICTURE, zip } from '../support/documents.ts';
import { page, serveSite, text } from '../support/site.ts';

const PDF = 'application/pdf';
const ANY = 'application/octet-stream';
const run = (words: string) => `<w:r><w:t xml:space="preserve">${words}</w:t></w:r>`;
const cell = (words: string) => `<w:tc><w:p>${run(words)}</w:p></w:tc>`;

const GUIDE = pdf(
  [
    line('Mooring', 780, 20) +
      line('Make fast to the bollard <b> before the har-', 740) +
      line('bour master comes, and then', 728) +
      line('wait 2', 716) +
      line('64', 719, 7, 'Text', 77) +
      line('seconds or so.', 716, 10, 'Text', 89) +
      line('Tide tables', 690) +
      line('if tide:', 660, 10, 'Code') +
      line('sail', 648, 10, 'Code', 62),
  ],
  { title: 'Harbour guide', annotations: pdfLink('/tides', '48 686 110 700') },
);

async function crawlOf(files: Record<string, ReturnType<typeof text>>, ...flags: string[]) {
  const site = await serveSite({
    '/': page('Home', ...Object.keys(files)),
    '/tides': page('Tides'),
    '/next': page('Next'),
    ...files,
  });
  const cli = await quickCommandLine();
  const crawl = async (...args: string[]) => {
    const { status, stdout, stderr } = await cli.attempt('crawl', '--name', 'c', ...args);
    expect(status, stderr).toBe(0);
    return stdout + stderr;
  };
  const summary = await crawl(site.seed, '--delay', '0', ...flags);
  const rows = async () =>
    Object.fromEntries(
      (await cli.rows('c', '--with', 'markdown')).map((row) => [row.url.slice(site.origin.length), row]),
    );
  return { site, cli, crawl, summary, rows };
}

test('documents are skipped and counted, and then fetched and read whatever their type', async () => {
  const table = `<w:tbl><w:tr>${cell('Berth')}${cell('Fee')}</w:tr><w:tr>${cell('A')}${cell('12')}</w:tr></w:tbl>`;
  const fees = docx(
    'Fees &amp; dues',
    `<w:p>${run('See ')}<w:hyperlink r:id="r1">${run('more')}</w:hyperlink></w:p>${table}`,
  );
  const { site, cli, crawl, summary, rows } = await crawlOf(
    {
      '/guide': text(GUIDE, PDF),
      '/fees.docx': text(fees, 'text/plain'),
      '/get.php?id=1': text(odt('<text:h text:outline-level="1">Minutes</text:h><text:p>Dredging</text:p>'), ANY),
      '/book': text(epub('Skärgården', '<p>Öar</p>'), 'application/epub+zip'),
      '/memo': text(String.raw`{\rtf1 Plain {\b bold}\par}`, 'text/rtf', {
        'content-disposition': 'inline; filename="A memo.rtf"',
      }),
      '/as-html': text(
        pdf([line('Fenders', 700, 20) + line('Hang them low on the hull.', 600)], { title: 'Untitled' }),
        'text/html',
      ),
      '/bundle': text(zip({ 'a.txt': 'a' }), ANY),
      '/setup.exe': text('MZ', ANY),
      '/photo': text('GIF89a', 'image/gif'),
    },
    '--full-text',
  );
  expect(summary).toContain(
    '6 skipped files seem to be documents. To fetch and read them: crawlfleet crawl --name c --documents',
  );
  expect(await cli.run('why', 'c', `${site.origin}/guide`)).toContain('--documents');

  expect(await crawl('--documents')).not.toContain('skipped file');
  const read = await rows();
  expect(read['/guide'].markdown).toBe(
    '# Mooring\n\nMake fast to the bollard \\<b> before the harbour master comes, and then wait 2^64 seconds or so.\n\n' +
      `[Tide tables](${site.origin}/tides)\n\n\`\`\`\nif tide:\n  sail\n\`\`\``,
  );
  expect(read).toMatchObject({
    '/guide': { state: 'done', title: 'Harbour guide', lang: 'en', charset: null, dataError: null, contentNote: null },
    '/tides': { title: 'Tides', referrer: `${site.origin}/guide` },
    '/fees.docx': {
      title: 'Fees & dues',
      markdown: expect.stringMatching(/^See \[more\]\(.*\/next\)[^]*\| A +\| 12 +\|/),
    },
    '/next': { title: 'Next' },
    '/get.php?id=1': { title: 'Minutes', markdown: '# Minutes\n\nDredging' },
    '/book': { title: 'Skärgården', lang: 'sv', markdown: expect.stringContaining('Öar') },
    '/memo': { title: 'A memo.rtf', markdown: 'Plain **bold**' },
    '/as-html': { title: 'Fenders' },
    '/bundle': { state: 'done', title: null, dataError: null, contentNote: expect.stringMatching(/^not_text/) },
    '/setup.exe': { state: 'skipped' },
    '/photo': { state: 'skipped' },
  });
  for (const [word, title] of Object.entries({ bollard: 'Harbour guide', dredging: 'Minutes', hull: 'Fenders' }))
    expect(parseLines(await cli.run('search', word, '--json'))).toMatchObject([{ title }]);
});

test('a document that cannot be read whole says why, and the next is read', async () => {
  const padding = Buffer.alloc(1_000_000, ' ');
  const { rows, summary } = await crawlOf(
    {
      '/locked.pdf': text(lockedPdf(), PDF),
      '/scan.pdf': text(pdf([PICTURE, line('Cover', 700), PICTURE]), PDF),
      '/half.pdf': text(GUIDE.subarray(0, 100), PDF),
      '/half.docx': text(docx('Half', '').subarray(0, 300), ANY),
      '/long.pdf': text(Buffer.concat([GUIDE.subarray(0, 9), padding, GUIDE.subarray(9)]), PDF),
      '/long.docx': text(Buffer.concat([docx('Long', '').subarray(0, 99), padding]), ANY),
      '/bomb.pdf': text(pdf([Buffer.alloc(600_000_000, ' ')]), PDF),
      '/guide.pdf': text(GUIDE, PDF),
    },
    ...'--documents --max-size 600B --max-document-size 900kB'.split(' '),
  );
  const read = await rows();
  const notes = {
    '/locked.pdf': /^encrypted: /,
    '/scan.pdf': /^scanned: .* 2 of 3 pages/,
    '/half.pdf': /^unreadable: .*damaged/,
    '/half.docx': /^unreadable: .*damaged/,
    '/long.pdf': /^cut: .*--max-document-size/,
    '/long.docx': /^cut: .*could not be read/,
    '/bomb.pdf': /^unreadable: .*512 MiB/,
  };
  for (const [path, note] of Object.entries(notes)) {
    expect(read[path], path).toMatchObject({
      state: 'done',
      title: path.slice(1),
      dataError: expect.stringMatching(note),
    });
    expect(read[path].contentNote).toBe(read[path].dataError);
  }
  expect(read['/scan.pdf'].markdown).toBe('Cover');
  expect(read['/guide.pdf']).toMatchObject({ title: 'Harbour guide', truncated: false, dataError: null });
  expect(summary).toContain('Incomplete: 7');
});

test('superscripts and subscripts keep their place', async () => {
  const styled = (style: string, words: string) => `<w:r><w:rPr>${style}</w:rPr><w:t>${words}</w:t></w:r>`;
  const up = '<w:vertAlign w:val="superscript"/>';
  const down = '<w:vertAlign w:val="subscript"/>';
  const position = (name: string, value: string) =>
    `<style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" style:name="${name}"><style:text-properties style:text-position="${value}"/></style:style>`;
  const span = (name: string, words: string) => `<text:span text:style-name="${name}">${words}</text:span>`;
  const files = {
    '/a.docx': docx(
      'A',
      `<w:p>${run('2')}${styled(up, '6')}${styled(up, '4')}${run(' är 101')}${styled(down, '2')}</w:p>`,
    ),
    '/a.odt': odt(
      `${position('U', 'super 58%')}${position('D', '-33% 58%')}<text:p>2${span('U', '64')} är 101${span('D', '2')}</text:p>`,
    ),
    '/a.epub': epub(
      '',
      '<style>.low { vertical-align: sub }</style><p>2<sup>64</sup> är 101<span class="low">2</span></p>',
    ),
    '/bold.rtf': String.raw`{\rtf1{\b 2{\super 64}} \u228?r 101{\sub 2}\par}`,
    '/a.rtf': String.raw`{\rtf1 2{\super 64} \u228?r 101\sub 2\nosupersub\par}`,
  };
  const served = Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, text(bytes, ANY)]));
  const read = await (await crawlOf(served, '--documents')).rows();
  for (const path of Object.keys(files)) {
    expect(read[path], path).toMatchObject({
      markdown: expect.stringMatching(/2\^64\** är 101\\?_2$/),
      dataError: null,
    });
  }
});

test('metadata comes from the properties of a document', async () => {
  const { cli } = await crawlOf(
    {
      '/a.pdf': text(
        pdf([line('Tides', 700)], { title: 'A) /Author (Ann Lee) /CreationDate (D:20240305101500Z' }),
        PDF,
      ),
      '/a.epub': text(
        epub('B</dc:title><dc:creator>Bo Ek</dc:creator><dc:date>2021-07-09</dc:date><dc:title>', '<p>Öar</p>'),
        ANY,
      ),
    },
    '--documents',
  );
  const rows = await cli.rows('c', '--with', 'metadata');
  expect(Object.fromEntries(rows.map((row) => [row.title, row]))).toMatchObject({
    A: { metadata: { author: 'Ann Lee', published: '2024-03-05' }, contentNote: null },
    B: { metadata: { author: 'Bo Ek', published: '2021-07-09' }, contentNote: null },
  });
});
