// The script of the thread that converts documents.
import { parentPort } from 'node:worker_threads';
import { MAX_LENGTH, TOO_LONG, type Conversion } from './conversion.ts';

export interface Task {
  bytes: Uint8Array;
  isPdf: boolean;
}

async function convert({ bytes, isPdf }: Task): Promise<Conversion | null> {
  const read = isPdf ? (await import('./pdf.ts')).convertPdf : (await import('./office.ts')).convertOffice;
  const result = read(bytes);
  return result && result.html.length > MAX_LENGTH
    ? { ...result, html: result.html.slice(0, MAX_LENGTH), note: TOO_LONG }
    : result;
}

// An error ends the thread, as it must: a library that has stopped halfway is not fit for the next document.
parentPort?.on('message', (task: Task) => void convert(task).then((result) => parentPort?.postMessage(result)));
