const CANDIDATE_URL = /[^\t\n\f\r ,][^\t\n\f\r ]*/g;
const DESCRIPTOR_BREAK = /,|\([^)]*/g;

/**
 * HTML 4.8.4.3.10, "parse a srcset attribute". A URL runs to the next space, so it may hold commas.
 * A candidate with a faulty descriptor is kept, since scripts that load images lazily have descriptors of their own.
 */
export function srcsetReferences(srcset: string): string[] {
  const references: string[] = [];
  const next = (pattern: RegExp, from: number): RegExpExecArray | null => {
    pattern.lastIndex = from;
    return pattern.exec(srcset);
  };
  let at = 0;
  for (let candidate; (candidate = next(CANDIDATE_URL, at));) {
    const [text] = candidate;
    let length = text.length;
    while (text[length - 1] === ',') length--;
    references.push(text.slice(0, length));
    at = candidate.index + text.length;
    // Descriptors end at the first comma outside brackets.
    for (let hasEnded = length < text.length; !hasEnded;) {
      const found = next(DESCRIPTOR_BREAK, at);
      if (!found) return references;
      at = found.index + found[0].length;
      hasEnded = found[0] === ',';
    }
  }
  return references;
}
