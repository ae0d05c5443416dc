// Types are published only for the package's main entry, which also loads its parser and all of MDN's data on CSS.
declare module 'css-tree/tokenizer' {
  export function tokenize(css: string, onToken: (type: number, start: number, end: number) => void): void;
  export const tokenTypes: Record<
    | 'AtKeyword'
    | 'Comment'
    | 'Function'
    | 'Hash'
    | 'Ident'
    | 'LeftCurlyBracket'
    | 'LeftParenthesis'
    | 'LeftSquareBracket'
    | 'RightCurlyBracket'
    | 'RightParenthesis'
    | 'RightSquareBracket'
    | 'Semicolon'
    | 'String'
    | 'Url'
    | 'WhiteSpace',
    number
  >;
}

declare module 'css-tree/utils' {
  export const string: { decode(token: string): string };
  export const url: { decode(token: string): string };
}
