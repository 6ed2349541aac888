/** A cache that forgets what was used longest ago once its entries weigh more than `capacity`. */
export class Recent<Value> {
  private readonly entries = new Map<string, { value: Value; weight: number }>();
  private weight = 0;

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const entry = this.entries.get(key);
    if (entry) this.set(key, entry.value, entry.weight);
    return entry?.value;
  }

  set(key: string, value: Value, weight = 1): Value {
    this.delete(key);
    this.entries.set(key, { value, weight });
    this.weight += weight;
    while (this.weight > this.capacity && this.entries.size > 1) {
      const [oldest = key] = this.entries.keys();
      this.delete(oldest);
    }
    return value;
  }

  delete(key: string): void {
    this.weight -= this.entries.get(key)?.weight ?? 0;
    this.entries.delete(key);
  }
}
