import zlib from 'node:zlib';
import { dice } from '../support/generated-web.mjs';

const WORDS =
  'tide rope lantern orchard granite signal winter market copper meadow archive compass ferry thistle 图书 博物 café'.split(
    ' ',
  );
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255]);

/** About 44 KB of text and markup, as a stream of deflate blocks that can follow others. */
function filling(seed: number) {
  const roll = dice(seed);
  const words = (count: number) => Array.from({ length: count }, () => WORDS[roll(WORDS.length)]).join(' ');
  let text = '';
  while (text.length < 43_000) {
    text += `<li class="item item-${roll(9)}" data-key="${roll(1e9)}"><h3>${words(2)}</h3><p>${words(16)} &amp; <b>${roll(1e6)}</b></p></li>\n`;
  }
  const plain = Buffer.from(`${text}</ul></body></html>`);
  return { plain, packed: zlib.deflateRawSync(plain) };
}

const FILLINGS = Array.from({ length: 16 }, (_, seed) => filling(seed));

/** A page of about 48 KB, gzipped. Only its start is new, and is left uncompressed, so serving costs little. */
export function realistic(response, { number, title, hrefs }) {
  const links = hrefs.map((href, index) => `<a class="link" href="${href}">Entry ${index}</a>`).join('\n');
  const start = Buffer.from(
    `<!doctype html><html lang="en"><head><title>${title}</title></head><body><nav>${links}</nav><ul>`,
  );
  const { plain, packed } = FILLINGS[number % FILLINGS.length];
  const [block, trailer] = [Buffer.alloc(5), Buffer.alloc(8)];
  block.writeUInt16LE(start.length, 1);
  block.writeUInt16LE(start.length ^ 0xffff, 3);
  trailer.writeUInt32LE(zlib.crc32(plain, zlib.crc32(start)));
  trailer.writeUInt32LE(start.length + plain.length, 4);
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.setHeader('content-encoding', 'gzip');
  response.end(Buffer.concat([GZIP_HEADER, block, start, packed, trailer]));
}
