const KEPT = 16 * 1024 * 1024;

/** The last 16 MB of a stream, in a ring. */
export class Tail {
  private ring = Buffer.alloc(0);
  private written = 0;

  add(chunk: Buffer | string): void {
    const bytes = (typeof chunk === "string" ? Buffer.from(chunk) : chunk).subarray(-KEPT);
    const needed = Math.min(KEPT, this.written + bytes.length);
    if (needed > this.ring.length) this.ring = Buffer.concat([this.ring], Math.min(KEPT, needed * 4));
    const fitted = bytes.copy(this.ring, this.written % KEPT);
    bytes.copy(this.ring, 0, fitted);
    this.written += bytes.length;
  }

  text(): string {
    if (this.written <= KEPT) return this.ring.toString("utf8", 0, this.written);
    const seam = this.written % KEPT;
    return Buffer.concat([this.ring.subarray(seam), this.ring.subarray(0, seam)]).toString();
  }
}
