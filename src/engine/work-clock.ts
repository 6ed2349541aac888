/** The clock is read many times a second, so a longer gap means that the machine slept or the process was stopped. */
const LONGEST_GAP_MS = 10_000;

/** Working time. It stands still while the run only waits for a limit to lift. */
export class WorkClock {
  private lastRead = performance.now();
  private waiting = 0;

  constructor(
    private workedMs: number,
    private readonly isBusy: () => boolean,
  ) {}

  read(): number {
    const now = performance.now();
    if (this.waiting === 0 || this.isBusy()) this.workedMs += Math.min(now - this.lastRead, LONGEST_GAP_MS);
    this.lastRead = now;
    return Math.round(this.workedMs);
  }

  async whileWaiting(wait: Promise<unknown>): Promise<void> {
    this.read();
    this.waiting++;
    try {
      await wait;
    } finally {
      this.read();
      this.waiting--;
    }
  }
}
