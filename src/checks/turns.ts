/** Lets checks run side by side, until two prove to need the same thing, such as a port. From then on they take turns. */
export class Turns {
  private readonly pending = new Map<Promise<unknown>, { isAlone: boolean }>();
  private running = 0;
  private begun = 0;
  private isStrict = false;

  fromNowOnOneAtATime(): void {
    this.isStrict = true;
  }

  /** `wasCrowded` says that another check ran for some of the same time. */
  take<T>(alone: boolean, work: () => Promise<T>): Promise<{ value: T; wasCrowded: boolean }> {
    const isAlone = alone || this.isStrict;
    const before = [...this.pending].flatMap(([turn, other]) => (isAlone || other.isAlone ? [turn] : []));
    const turn = Promise.allSettled(before).then(async () => {
      const [others, number] = [this.running++, ++this.begun];
      try {
        return { value: await work(), wasCrowded: others > 0 || this.begun > number };
      } finally {
        this.running--;
        this.pending.delete(turn);
      }
    });
    this.pending.set(turn, { isAlone });
    return turn;
  }
}
