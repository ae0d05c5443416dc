import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MAX_CHARACTERS_IN_MEMORY = 2 ** 23;

// A report's rows may never be asked for, and then nobody closes its file.
const abandoned = new FinalizationRegistry<number>((file) => closeSync(file));

/** JSON values by URL id. Past a limit they go to a temporary file, and take 16 bytes of memory for each URL. */
export class Scratch<Value> {
  readonly #inMemory = new Map<number, string>();
  #room: number;
  #file: number | undefined;
  #fileSize = 0;
  /** An offset and a length for each id. */
  #spans = new Float64Array(0);

  constructor(room = MAX_CHARACTERS_IN_MEMORY) {
    this.#room = room;
  }

  /** Once for each id. */
  set(id: number, value: Value): void {
    const json = JSON.stringify(value);
    if ((this.#room -= json.length) >= 0) return void this.#inMemory.set(id, json);
    if (2 * id >= this.#spans.length) {
      const spans = new Float64Array(4 * (id + 1));
      spans.set(this.#spans);
      this.#spans = spans;
    }
    const bytes = Buffer.from(json);
    writeFileSync((this.#file ??= this.#open()), bytes);
    this.#spans.set([this.#fileSize, bytes.length], 2 * id);
    this.#fileSize += bytes.length;
  }

  get(id: number): Value | undefined {
    const json = this.#inMemory.get(id) ?? this.#read(id);
    return json === undefined ? undefined : (JSON.parse(json) as Value);
  }

  close(): void {
    abandoned.unregister(this);
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #read(id: number): string | undefined {
    const [offset = 0, length = 0] = this.#spans.subarray(2 * id, 2 * id + 2);
    if (this.#file === undefined || length === 0) return undefined;
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.#file, bytes, 0, length, offset);
    return bytes.toString();
  }

  #open(): number {
    const path = join(tmpdir(), `crawlfleet-${randomUUID()}`);
    const file = openSync(path, 'wx+', 0o600);
    // Without a name, it goes with the process however that ends.
    unlinkSync(path);
    abandoned.register(this, file, this);
    return file;
  }
}
