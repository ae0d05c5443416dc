const MAX_NOTES = 20;
const MAX_LENGTH = 400;

/** Sentences on what a DOM may lack. Bounded, since the page decides how many there are and what they quote. */
export class Notes {
  readonly #notes = new Set<string>();
  #overflowed = false;

  add(note: string): undefined {
    const short = note.length > MAX_LENGTH ? `${note.slice(0, MAX_LENGTH / 2)}…${note.slice(-MAX_LENGTH / 2)}` : note;
    if (this.#notes.size < MAX_NOTES) this.#notes.add(short);
    else this.#overflowed ||= !this.#notes.has(short);
  }

  list(): string[] {
    return [...this.#notes, ...(this.#overflowed ? [`Only the first ${MAX_NOTES} of such notes are kept.`] : [])];
  }
}
