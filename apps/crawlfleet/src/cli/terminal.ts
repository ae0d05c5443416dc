import { harmless } from '@crawlfleet/model';

let statusLine = '';

function aboveStatusLine(write: () => void): void {
  if (statusLine) process.stderr.write('\r\x1b[K');
  write();
  if (statusLine) process.stderr.write(statusLine);
}

/** A result, on standard output. */
export function say(...lines: string[]): void {
  if (lines.length > 0) aboveStatusLine(() => process.stdout.write(`${harmless(lines.join('\n'))}\n`));
}

export function sayJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function warn(line: string): void {
  aboveStatusLine(() => process.stderr.write(`${harmless(line)}\n`));
}

/** Replaces the terminal's last line. An empty text removes it. */
export function showStatusLine(text: string): void {
  if (!process.stderr.isTTY || (!text && !statusLine)) return;
  statusLine = harmless(text).slice(0, (process.stderr.columns || 80) - 1);
  process.stderr.write(`\r${statusLine}\x1b[K`);
}

export function table(rows: string[][], indent = ''): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) => (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd());
}
