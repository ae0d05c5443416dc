import { setFlagsFromString } from 'node:v8';

/**
 * For a command that streams a whole crawl. On a machine with much memory, V8 lets the heap grow to four times what is
 * in use before it collects. This is not for the library, whose process belongs to its user.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=50');
}
