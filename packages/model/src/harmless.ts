/** These can move a terminal's cursor, retitle its window or reorder a line. */
const CONTROLS = /[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Crawled text as it may be shown in a terminal. */
export function harmless(text: string): string {
  return text.replace(CONTROLS, '\ufffd');
}

/** The same for JSON, whose value stays as it is. */
export function harmlessJson(json: string): string {
  return json.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
