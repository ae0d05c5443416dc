/** A first-come, first-served lock. Taking a turn gives the function that ends it. */
export function takingTurns(): () => Promise<() => void> {
  let lastTurn: Promise<void> = Promise.resolve();
  return () =>
    new Promise((begin) => {
      const previous = lastTurn;
      lastTurn = new Promise((end) => void previous.then(() => begin(end)));
    });
}
