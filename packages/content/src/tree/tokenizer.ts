// parse5 takes a page one character at a time, and starts a token at every space. This takes whole runs and tags.
// It overrides private methods, which parse.test.ts watches. 60 news pages (11 MB) take 0.15 s of CPU, and not 1.6 s.
import { Token, Tokenizer } from 'parse5';

/** Each attribute is compared with all before it, so a tag's further ones are passed over: 30,000 take 13 ms, not 2.2 s. */
export const MAX_ATTRIBUTES = 256;

const TEXT = /[^<&\0\r]*/y;
const QUOTED_VALUE = /[^"&\0\r]*/y;
/** What follows the `<` of most tags: nothing in it is to be decoded or put in lower case. */
const PLAIN_TAG = /\/?[a-z][a-z\d]*(?:[ \n\t]+[a-z][a-z\d:_-]*="[^"&\0\r]*"){0,32} ?\/?>/y;
const SLASH = 0x2f;
const GREATER_THAN = 0x3e;
const SPACE = 0x20;
const QUOTE = 0x22;
const AMPERSAND = 0x26;
const LESS_THAN = 0x3c;

/** It must be given the whole page at once, and keeps no line numbers. */
export class RunTokenizer extends Tokenizer {
  protected override _stateData(codePoint: number): void {
    if (codePoint === LESS_THAN && this.#takePlainTag()) return;
    super._stateData(codePoint);
    this.#extendText(codePoint);
  }

  protected override _stateRawtext(codePoint: number): void {
    super._stateRawtext(codePoint);
    this.#extendText(codePoint);
  }

  protected override _stateScriptData(codePoint: number): void {
    super._stateScriptData(codePoint);
    this.#extendText(codePoint);
  }

  protected override _stateAttributeValueDoubleQuoted(codePoint: number): void {
    super._stateAttributeValueDoubleQuoted(codePoint);
    if (codePoint > SPACE && codePoint !== QUOTE && codePoint !== AMPERSAND)
      this.currentAttr.value += this.#take(QUOTED_VALUE);
  }

  protected override _leaveAttrName(): void {
    if ((this.currentToken as Token.TagToken).attrs.length < MAX_ATTRIBUTES) super._leaveAttrName();
  }

  #takePlainTag(): boolean {
    const { html, pos } = this.preprocessor;
    PLAIN_TAG.lastIndex = pos + 1;
    if (!PLAIN_TAG.test(html)) return false;
    const end = PLAIN_TAG.lastIndex - 1;
    const isEndTag = html.charCodeAt(pos + 1) === SLASH;
    if (isEndTag) this._createEndTagToken();
    else this._createStartTagToken();
    const token = this.currentToken as Token.TagToken;
    const start = pos + (isEndTag ? 2 : 1);
    let at = start;
    while (html.charCodeAt(at) > SLASH && html.charCodeAt(at) !== GREATER_THAN) at++;
    token.tagName = html.slice(start, at);
    for (;;) {
      while (html.charCodeAt(at) <= SLASH) at++;
      if (at === end) break;
      const equals = html.indexOf('=', at);
      const quote = html.indexOf('"', equals + 2);
      this.currentAttr = { name: html.slice(at, equals), value: html.slice(equals + 2, quote) };
      this._leaveAttrName();
      at = quote + 1;
    }
    token.selfClosing = html.charCodeAt(end - 1) === SLASH;
    this.preprocessor.pos = end;
    this.emitCurrentTagToken();
    return true;
  }

  /** White space matters to tree building only before the first other character, so a run may hold it. */
  #extendText(codePoint: number): void {
    const token = this.currentCharacterToken;
    if (token && codePoint > SPACE && codePoint !== LESS_THAN && codePoint !== AMPERSAND)
      token.chars += this.#take(TEXT);
  }

  #take(run: RegExp): string {
    const { html, pos } = this.preprocessor;
    run.lastIndex = pos + 1;
    run.test(html);
    this.preprocessor.pos = run.lastIndex - 1;
    return html.slice(pos + 1, run.lastIndex);
  }
}
