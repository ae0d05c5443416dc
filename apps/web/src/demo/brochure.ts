const TITLE = 'A walk along the harbour';
const LINES = [
  'Start at the ferry pier, and keep the water on your left.',
  'You reach the lighthouse in half an hour.',
];

const CONTENT = `BT /F 20 Tf 60 760 Td (${TITLE}) Tj /F 11 Tf 16 TL T* ${LINES.map((line) => `(${line}) '`).join(' ')} ET`;

const OBJECTS = [
  '<< /Type /Catalog /Pages 2 0 R >>',
  '<< /Type /Pages /Count 1 /Kids [3 0 R] >>',
  '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>',
  `<< /Length ${CONTENT.length} >>\nstream\n${CONTENT}\nendstream`,
  '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  `<< /Title (${TITLE}) >>`,
];

/** A PDF of one page. */
export function brochure(): string {
  const size = OBJECTS.length + 1;
  let file = '%PDF-1.4\n';
  let offsets = `xref\n0 ${size}\n0000000000 65535 f \n`;
  for (const [index, object] of OBJECTS.entries()) {
    offsets += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${offsets}trailer\n<< /Size ${size} /Root 1 0 R /Info 6 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}
