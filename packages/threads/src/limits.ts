// Work on a page goes in steps. One that passes a limit ends its thread, and the page is read again without that step.
import { builtFile } from '@crawlfleet/model';

export interface ThreadLimits {
  /** The module that a thread runs. */
  script: string | URL;
  /** For a step that has no limit of its own. */
  timeoutMs: number;
  /** For `--extract`. No limit on a page's shape tames every selector: `:nth-child` is quadratic in siblings. */
  fieldsTimeoutMs: number;
  /** For finding the main content of an export or the index. */
  contentTimeoutMs: number;
  /** For converting a PDF or the like. */
  documentTimeoutMs: number;
  heapMb: number;
  youngGenerationMb: number;
  /** What one call of a hook may add to the process's memory, buffers included. */
  hookMemoryMb: number;
}

export const DEFAULT_LIMITS: ThreadLimits = {
  script: builtFile('reading-thread.js'),
  timeoutMs: 60_000,
  fieldsTimeoutMs: 10_000,
  contentTimeoutMs: 60_000,
  documentTimeoutMs: 60_000,
  heapMb: 1536,
  // Small, so that inflated bodies are freed soon after they are read.
  youngGenerationMb: 3,
  // Well below the heap's limit, at which one large allocation can abort the whole process.
  hookMemoryMb: 512,
};

/** For threads that build trees. A tree that outlives the young generation costs twice the CPU. */
export const TREE_LIMITS: Partial<ThreadLimits> = { youngGenerationMb: 48 };

const STEPS = ['page', 'document', 'fields', 'content', 'links', 'extract'] as const;
export type Step = (typeof STEPS)[number];

export const isHook = (step: Step | undefined): step is 'links' | 'extract' => step === 'links' || step === 'extract';

/** Why steps ended a thread on earlier tries at an item. */
export type Crashes = Partial<Record<Step, string>>;

/** Starts a step and its clock. If that step has ended a thread on this item, it throws a `StepCrashed` instead. */
export type Enter = (step: Step) => void;
export class StepCrashed extends Error {}

/** What a thread is doing, in shared memory, so that it can be read while the thread hangs or after it has died. */
export class Progress {
  /** The item, its step, whether a hook has ever run, and how many tasks are done. */
  readonly slots: Int32Array;

  constructor(slots: Int32Array = new Int32Array(new SharedArrayBuffer(16))) {
    this.slots = slots;
  }

  /** There is no step until the thread has begun its task. */
  read(): { item: number; step: Step | undefined; hasRunPlugin: boolean; tasksDone: number } {
    const [item = 0, step = 0, hasRunPlugin, tasksDone = 0] = this.slots.map((_, slot) =>
      Atomics.load(this.slots, slot),
    );
    return { item, step: STEPS[step - 1], hasRunPlugin: hasRunPlugin === 1, tasksDone };
  }

  endTask(): void {
    this.write(0);
    Atomics.add(this.slots, 3, 1);
  }

  write(item: number, step?: Step): void {
    Atomics.store(this.slots, 1, step ? STEPS.indexOf(step) + 1 : 0);
    Atomics.store(this.slots, 0, item);
    if (isHook(step)) Atomics.store(this.slots, 2, 1);
  }
}
