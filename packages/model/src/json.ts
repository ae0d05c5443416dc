/** JSON to store. Postgres refuses a NUL or half a surrogate pair, so each becomes U+FFFD. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\u')) return json;
  // JSON.stringify escapes a surrogate only when it is alone. Escaped backslashes are matched to be passed over.
  return json.replace(/\\\\|\\u(?:0000|d[89a-f]..)/g, (escape) => (escape === '\\\\' ? escape : '\ufffd'));
}
