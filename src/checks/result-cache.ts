import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fingerprint } from "../system/text.js";
import { type CheckResult, checkResultSchema } from "./result.js";

const KEPT_IN_MEMORY = 32;

const keptSchema = checkResultSchema.extend({ carried: z.string().optional() });

/** In pieces: as one string, a hundred thousand tests would take more memory than the result itself. */
function writeResult(path: string, { tests, ...rest }: z.infer<typeof keptSchema>): void {
  writeFileSync(path, `${JSON.stringify(rest).slice(0, -1)},"tests":[`);
  for (let at = 0; at < tests.length; at += 500)
    appendFileSync(path, (at > 0 ? "," : "") + JSON.stringify(tests.slice(at, at + 500)).slice(1, -1));
  appendFileSync(path, "]}");
}

/**
 * Check results by tree and command, beside the journal. Each holds only for the ignored files that the worktree had,
 * which `carried` stands for. One that is missing or torn is just run again.
 */
export class ResultCache {
  private readonly recent = new Map<string, { result: CheckResult; carried?: string }>();

  constructor(private readonly folder: string) {}

  /** A file name for something that belongs to this command on this tree. */
  path(tree: string, command: string, ending: string): string {
    return join(this.folder, `check-${tree.slice(0, 12)}-${fingerprint(command).slice(0, 10)}${ending}`);
  }

  /** Without `carried`, whatever was kept last: for showing, never for judging. */
  get(tree: string, command: string, carried?: string): CheckResult | null {
    const path = this.path(tree, command, ".json");
    try {
      const read = () => {
        const { carried, ...result } = keptSchema.parse(JSON.parse(readFileSync(path, "utf8")));
        return { carried, result };
      };
      const kept = this.recent.get(path) ?? read();
      return kept.result.command === command && kept.carried === (carried ?? kept.carried) ? kept.result : null;
    } catch {
      return null;
    }
  }

  /** A check that timed out or could not start says nothing lasting about its tree. */
  put(tree: string, result: CheckResult, carried: string): void {
    if (result.ended !== "exited") return;
    const path = this.path(tree, result.command, ".json");
    const known = this.recent.get(path);
    if (known?.result === result && known.carried === carried) return;
    mkdirSync(this.folder, { recursive: true });
    writeResult(path, { ...result, carried });
    this.recent.set(path, { result, carried });
    const [oldest] = this.recent.keys();
    if (oldest !== undefined && this.recent.size > KEPT_IN_MEMORY) this.recent.delete(oldest);
  }
}
