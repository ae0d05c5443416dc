// Small documents, written by hand.
import { deflateSync } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';

/** A line of a PDF's page. */
export const line = (text: string, y: number, size = 10, font = 'Text', x = 50) =>
  `BT /${font} ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

export const PICTURE = 'q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n';

const stream = (content: string | Buffer, entries = '') => {
  const packed = deflateSync(content).toString('latin1');
  return `<< /Filter /FlateDecode /Length ${packed.length} ${entries} >>\nstream\n${packed}\nendstream`;
};

/** Each of `forms` may draw the next as `/Next`, and a page the first. */
export function pdf(
  pages: (string | Buffer)[],
  { title = '', annotations = '', trailer = '', forms = [] as string[] } = {},
) {
  const font = (name: string) => `<< /Type /Font /Subtype /Type1 /BaseFont /${name} >>`;
  const resources = (form: number) =>
    `/Resources << /Font << /Text ${font('Helvetica')} /Code ${font('Courier')} >> ` +
    `/XObject << /Next ${4 + 2 * pages.length + form} 0 R >> >>`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R /Lang (en) >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}] >>`,
    `<< /Title (${title}) >>`,
    ...pages.flatMap((content, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents ${5 + 2 * index} 0 R ${resources(0)} /Annots [${annotations}] >>`,
      stream(content),
    ]),
    ...forms.map((content, index) => stream(content, `/Subtype /Form /BBox [0 0 595 842] ${resources(index + 1)}`)),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, 'latin1');
}

export const pdfLink = (url: string, box: string) =>
  `<< /Subtype /Link /Rect [${box}] /A << /S /URI /URI (${url}) >> >>`;

export const lockedPdf = () =>
  pdf([line('Secret', 700)], {
    trailer: `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${'11'.repeat(32)}> /U <${'22'.repeat(32)}> >>`,
  });

export const zip = (files: Record<string, string>) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)]))));

const OOXML = 'http://schemas.openxmlformats.org';
const DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"';
const relations = (type: string, target: string, rest = '') =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships"><Relationship Id="r1" Type="${OOXML}/officeDocument/2006/relationships/${type}" Target="${target}" ${rest}/></Relationships>`;

/** `r:id="r1"` in the body stands for `link`. */
export const docx = (title: string, body: string, link = 'next') =>
  zip({
    '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    '_rels/.rels': relations('officeDocument', 'word/document.xml'),
    'word/_rels/document.xml.rels': relations('hyperlink', link, 'TargetMode="External"'),
    'docProps/core.xml': `<coreProperties ${DC}><dc:title>${title}</dc:title></coreProperties>`,
    'word/document.xml': `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${OOXML}/officeDocument/2006/relationships"><w:body>${body}</w:body></w:document>`,
  });

const ODF = 'urn:oasis:names:tc:opendocument:xmlns';
export const odt = (body: string) =>
  zip({
    mimetype: 'application/vnd.oasis.opendocument.text',
    'content.xml': `<office:document-content xmlns:office="${ODF}:office:1.0" xmlns:text="${ODF}:text:1.0"><office:body><office:text>${body}</office:text></office:body></office:document-content>`,
  });

export const epub = (title: string, body: string) =>
  zip({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml':
      '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    'book.opf': `<package xmlns="http://www.idpf.org/2007/opf"><metadata ${DC}><dc:title>${title}</dc:title><dc:language>sv</dc:language></metadata><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>`,
    'a.xhtml': `<html xmlns="http://www.w3.org/1999/xhtml"><body>${body}</body></html>`,
  });
