/** An argument as it can be pasted into a shell. */
export function quoted(argument: string): string {
  return /^[\p{L}\p{N}_./:@%+=,-]+$/u.test(argument) ? argument : `'${argument.replaceAll("'", `'\\''`)}'`;
}
