import { setTimeout as sleep } from "node:timers/promises";

/** For a transfer that paid work depends on: outlasts a short outage of the remote. */
export async function persistently<T>(forMs: number, transfer: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const deadline = performance.now() + forMs;
  for (let pause = 250; ; pause = Math.min(2 * pause, 5000)) {
    try {
      return await transfer();
    } catch (error) {
      if (signal?.aborted || performance.now() + pause > deadline) throw error;
      await sleep(pause);
    }
  }
}
