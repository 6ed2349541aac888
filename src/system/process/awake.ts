const READ_EVERY_MS = 200;
const LONGEST_GAP_MS = 500;

/**
 * A clock for time limits, which leaves out the time that this process spent stopped or the machine asleep.
 * It must be read several times a second.
 */
export function awakeClock(): () => number {
  let elapsed = 0;
  let lastRead = performance.now();
  return () => {
    const now = performance.now();
    elapsed += Math.min(now - lastRead, LONGEST_GAP_MS);
    lastRead = now;
    return elapsed;
  };
}

/** Like `setTimeout` on that clock. Returns the function that calls it off. */
export function afterAwake(ms: number, action: () => void): () => void {
  const elapsed = awakeClock();
  const timer = setInterval(
    () => {
      if (elapsed() < ms) return;
      clearInterval(timer);
      action();
    },
    Math.min(ms, READ_EVERY_MS),
  );
  return () => clearInterval(timer);
}
