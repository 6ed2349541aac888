// A program that stays for the next request, since starting it would cost more than its answer.
import { randomBytes } from "node:crypto";
import { Socket } from "node:net";
import type { Environment } from "./environment.js";
import { type Child, drain, launch } from "./launch.js";
import type { Exit } from "./types.js";

export interface Sinks {
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Request extends Sinks {
  /** It must make the program end its answer with the seal and a line end. */
  text(seal: string): string;
  /** The answer is whole only when standard error has been sealed too. */
  sealsStderr?: boolean;
  /** Asked at the end: the program was disturbed, and must serve nobody else. */
  isSpoilt?(): boolean;
}

/** What stood between the seal and the line end, or how the program ended without an answer. */
export type Reply = { trailer: string } | Exit;

const IDLE_MS = 1000;
const MOST_IDLE = 12;

const idle = new Set<Resident>();

/** Hands a request to an idle copy of the program, or to a new one. */
export function askResident(
  command: readonly string[],
  place: { cwd: string; env?: Environment },
  request: Request,
): { child?: Child; reply: Promise<Reply> } {
  const key = JSON.stringify([command, place, process.env]);
  let resident = [...idle].find((each) => each.key === key);
  if (!resident) {
    const { child, exit } = launch(command, place);
    if (!child) return { reply: exit };
    resident = new Resident(key, child, exit);
  }
  return { child: resident.child, reply: resident.ask(request) };
}

class Resident {
  /** Nothing that the program reads or starts is shown it, so no output holds it. It is no name of a ref or object. */
  private readonly seal = `?${randomBytes(16).toString("hex")}`;
  private current: (Sinks & { end(reply: Reply): void }) | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isGone = false;

  constructor(
    readonly key: string,
    readonly child: Child,
    exit: Promise<Exit>,
  ) {
    child.stdout?.on("data", (chunk: Buffer) => this.current?.onStdout(chunk));
    child.stderr?.on("data", (chunk: Buffer) => this.current?.onStderr(chunk));
    this.keepNodeAlive(false);
    void exit.then(async (ending) => {
      this.retire();
      await Promise.all([drain(child.stdout), drain(child.stderr)]);
      this.current?.end(ending);
    });
  }

  async ask({ text, onStdout, onStderr, sealsStderr, isSpoilt }: Request): Promise<Reply> {
    idle.delete(this);
    clearTimeout(this.timer);
    this.keepNodeAlive(true);
    const [stdout, stderr] = [new Sealed(this.seal, onStdout), sealsStderr ? new Sealed(this.seal, onStderr) : null];
    const reply = await new Promise<Reply>((end) => {
      const into = (stream: Sealed) => (chunk: Buffer) => {
        stream.take(chunk);
        if (stdout.trailer !== null && stderr?.trailer !== null) end({ trailer: stdout.trailer });
      };
      this.current = { onStdout: into(stdout), onStderr: stderr ? into(stderr) : onStderr, end };
      this.child.stdin?.write(text(this.seal));
    });
    this.current = undefined;
    this.keepNodeAlive(false);
    if (this.isGone || isSpoilt?.() || idle.size >= MOST_IDLE) this.retire();
    else {
      this.timer = setTimeout(() => this.retire(), IDLE_MS).unref();
      idle.add(this);
    }
    return reply;
  }

  private keepNodeAlive(wanted: boolean): void {
    const handles = [this.child, ...this.child.stdio.filter((stream) => stream instanceof Socket)];
    for (const handle of handles) handle[wanted ? "ref" : "unref"]();
  }

  /** The program ends when its input does, as it also does when this process dies. */
  private retire(): void {
    this.isGone = true;
    idle.delete(this);
    clearTimeout(this.timer);
    this.child.stdin?.destroy();
  }
}

/** Passes a stream on up to its seal. */
class Sealed {
  trailer: string | null = null;
  private held: Buffer = Buffer.alloc(0);

  constructor(
    private readonly seal: string,
    private readonly pass: (chunk: Buffer) => void,
  ) {}

  take(chunk: Buffer): void {
    if (this.trailer !== null) return;
    const bytes = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    const at = bytes.indexOf(this.seal);
    const sure = at >= 0 ? at : Math.max(0, bytes.length - this.seal.length);
    if (sure > 0) this.pass(bytes.subarray(0, sure));
    this.held = bytes.subarray(sure);
    const end = at < 0 ? -1 : this.held.indexOf(10);
    if (end >= 0) this.trailer = this.held.toString("latin1", this.seal.length, end).trim();
  }
}
