import { load, type CheerioAPI } from 'cheerio/slim';
import { parseStart } from '../tree/parse.ts';

const XHTML = { xml: { xmlMode: false, recognizeSelfClosing: true, recognizeCDATA: true } };

export function loadDocument(markup: string, isXhtml: boolean): CheerioAPI {
  return isXhtml ? load(markup, XHTML) : load(parseStart(markup).document);
}
