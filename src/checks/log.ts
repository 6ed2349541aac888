import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";

const PART_LENGTH = 1_000_000;
const BLOCK_LENGTH = 32_000;

/** A check's log: the first and the last megabyte of its output. */
export class CappedLog {
  private readonly file: number;
  private block = "";
  private written = 0;
  private readonly tail: Buffer[] = [];
  private tailBytes = 0;
  private dropped = 0;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.file = openSync(path, "w");
  }

  write(line: string): void {
    this.block += `${line}\n`;
    if (this.block.length >= BLOCK_LENGTH) this.flush();
  }

  close(): void {
    try {
      this.flush();
      if (this.dropped > 0) writeSync(this.file, `\n[${this.dropped} bytes left out]\n\n`);
      for (const block of this.tail) writeSync(this.file, block);
    } finally {
      closeSync(this.file);
    }
  }

  private flush(): void {
    const block = Buffer.from(this.block);
    this.block = "";
    if (this.written < PART_LENGTH) this.written += writeSync(this.file, block);
    else {
      this.tail.push(block);
      this.tailBytes += block.length;
    }
    while (this.tailBytes > PART_LENGTH) {
      const length = this.tail.shift()?.length ?? 0;
      this.tailBytes -= length;
      this.dropped += length;
    }
  }
}
