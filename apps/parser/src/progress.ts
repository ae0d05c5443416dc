import { HOOKS, type HookName } from '@crawlfleet/content';

export const NO_RECORD = -1;

const SLOT = { record: 0, hook: 1, hasRunPlugin: 2 };

/** What a thread is doing, in shared memory, so that it can be read while the thread hangs or after it has died. */
export class Progress {
  readonly slots: Int32Array;

  constructor(slots: Int32Array = new Int32Array(new SharedArrayBuffer(12))) {
    this.slots = slots;
  }

  /** The index of the record being read. */
  get record(): number {
    return Atomics.load(this.slots, SLOT.record);
  }

  get hook(): HookName | null {
    return HOOKS[Atomics.load(this.slots, SLOT.hook)] ?? null;
  }

  get hasRunPlugin(): boolean {
    return Atomics.load(this.slots, SLOT.hasRunPlugin) === 1;
  }

  enterRecord(index: number): void {
    Atomics.store(this.slots, SLOT.hook, -1);
    Atomics.store(this.slots, SLOT.record, index);
  }

  enterHook(hook: HookName): void {
    Atomics.store(this.slots, SLOT.hook, HOOKS.indexOf(hook));
    Atomics.store(this.slots, SLOT.hasRunPlugin, 1);
  }
}
