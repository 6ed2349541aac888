import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";

/**
 * Calls `onLine` for each line, without its line end. Only `\n` ends a line, and one longer than `maxBytes` is cut.
 * Resolves when the stream is over, however it ended, and rejects only with what `onLine` throws.
 */
export function readLines(
  stream: Readable,
  onLine: (line: string) => void,
  maxBytes = 16 * 1024 * 1024,
): Promise<void> {
  let pending = Buffer.alloc(0);
  let size = 0;
  let cut = false;

  function keep(chunk: Buffer, from: number, to: number): void {
    const length = Math.min(to - from, maxBytes - size);
    cut ||= length < to - from;
    if (size + length > pending.length) {
      pending = Buffer.concat([pending.subarray(0, size)], Math.min(maxBytes, (size + length) * 2));
    }
    size += chunk.copy(pending, size, from, from + length);
  }

  function flush(): void {
    // The decoder holds back a character that the cut went through.
    const line = cut ? new StringDecoder().write(pending.subarray(0, size)) : pending.toString("utf8", 0, size);
    size = 0;
    cut = false;
    if (pending.length > 256 * 1024) pending = Buffer.alloc(0);
    onLine(line.endsWith("\r") ? line.slice(0, -1) : line);
  }

  function split(data: Buffer | string): void {
    const chunk = typeof data === "string" ? Buffer.from(data) : data;
    let from = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, from)) {
      keep(chunk, from, end);
      from = end + 1;
      flush();
    }
    keep(chunk, from, chunk.length);
  }

  return new Promise((resolve, reject) => {
    let failed = false;
    const guarded = (step: () => void) => {
      try {
        if (!failed) step();
      } catch (error) {
        failed = true;
        reject(error);
      }
    };
    const finish = () =>
      guarded(() => {
        if (size > 0) flush();
        resolve();
      });
    stream.on("data", (data: Buffer | string) => guarded(() => split(data)));
    for (const event of ["end", "close", "error"]) stream.on(event, finish);
    if (stream.destroyed || stream.readableEnded) finish();
  });
}
