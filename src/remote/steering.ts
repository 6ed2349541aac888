import type { GitRemote } from "../system/git/remote.js";
import { steeringRefOf, steeringSchema } from "./documents.js";
import { unseal } from "./envelope.js";
import type { Ticket } from "./temporal/protocol.js";

/** Brings what the user says to a call on a worker: each message once, also those from before it began. */
export class Steering {
  private said: string[] = [];
  private parcel: string | null = null;
  private listener: ((text: string) => void) | null = null;

  constructor(
    private readonly remote: GitRemote,
    private readonly ticket: Ticket,
    private readonly logs: string,
  ) {}

  listen(listener: (text: string) => void): () => void {
    for (const text of this.said) listener(text);
    this.listener = listener;
    return () => {
      this.listener = null;
    };
  }

  /** Takes the parcel that a lease names. After a failure, the next lease brings it again. */
  follow(parcel: string | null): void {
    if (parcel !== null && parcel !== this.parcel) this.fetch(parcel).catch(() => {});
  }

  private async fetch(id: string): Promise<void> {
    const parcel = await this.remote.fetch(steeringRefOf(this.ticket));
    const said = parcel?.id === id ? unseal(parcel.text, steeringSchema, this.logs) : null;
    if (!said || said.length <= this.said.length) return;
    const news = said.slice(this.said.length);
    this.said = said;
    this.parcel = id;
    for (const text of news) this.listener?.(text);
  }
}
