// Kinds of element, by the default styles of HTML 15.3.
export const names = (list: string): Set<string> => new Set(list.split(/\s+/));

/** These have a line or a box of their own. */
export const BLOCKS = names(`address article aside blockquote body caption center dd details dialog dir div dl dt
  fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol
  p plaintext pre search section summary table tbody td tfoot th thead tr ul xmp`);
export const HEADINGS = names('h1 h2 h3 h4 h5 h6');
/** What these hold is not a page's text. */
export const NOT_TEXT = names(`annotation annotation-xml audio canvas datalist iframe noembed noframes script style svg
  template title video`);

const HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)\s*(?:!\s*important\s*)?(?:;|$)/i;

export function isMarkedHidden({ hidden, style }: Record<string, string>): boolean {
  if (hidden !== undefined && hidden.toLowerCase() !== 'until-found') return true;
  return style !== undefined && HIDING_STYLE.test(style);
}
