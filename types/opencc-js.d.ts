declare module 'opencc-js/dict/*' {
  /** Entries such as `體 体`, joined by `|`. */
  const entries: string;
  export default entries;
}
