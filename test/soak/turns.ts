const lastTurns = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work on the same target is done. */
export function inTurn<Result>(target: string, work: () => Promise<Result>): Promise<Result> {
  const result = (lastTurns.get(target) ?? Promise.resolve()).then(work);
  lastTurns.set(target, result);
  return result;
}
