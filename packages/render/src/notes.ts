const MAX_NOTES = 20;
const MAX_LENGTH = 400;

const shorten = (note: string): string =>
  note.length > MAX_LENGTH ? `${note.slice(0, MAX_LENGTH / 2)}…${note.slice(-MAX_LENGTH / 2)}` : note;

/** Sentences on what a DOM may lack. Bounded, since the page decides how many there are and what they quote. */
export class Notes {
  readonly #notes = new Set<string>();
  #overflowed = false;
  readonly #limits = new Set<string>();
  /** What the screenshot lacks, or why there is none. */
  readonly onScreenshot = new Set<string>();

  /** Whether a limit kept the page from being read whole. */
  get isTruncated(): boolean {
    return this.#limits.size > 0;
  }

  /** For a limit that was reached. These are few, so none is crowded out. */
  addLimit(note: string): undefined {
    this.#limits.add(shorten(note));
  }

  add(note: string): undefined {
    const short = shorten(note);
    if (this.#notes.size < MAX_NOTES) this.#notes.add(short);
    else this.#overflowed ||= !this.#notes.has(short);
  }

  addOnScreenshot(note: string): undefined {
    this.onScreenshot.add(shorten(note));
  }

  list(): string[] {
    return [
      ...this.#limits,
      ...this.#notes,
      ...(this.#overflowed ? [`Only the first ${MAX_NOTES} of such notes are kept.`] : []),
    ];
  }
}
