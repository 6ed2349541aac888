import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CheckResult, checkResultSchema } from "../core/checks/result.js";
import { fingerprint } from "../core/text.js";

const KEPT_IN_MEMORY = 32;

/** Check results by tree and command, beside the journal. One that is missing or torn is just run again. */
export class ResultCache {
  private readonly recent = new Map<string, CheckResult>();

  constructor(private readonly folder: string) {}

  /** A file name for something that belongs to this command on this tree. */
  path(tree: string, command: string, ending: string): string {
    return join(this.folder, `check-${tree.slice(0, 12)}-${fingerprint(command).slice(0, 10)}${ending}`);
  }

  get(tree: string, command: string): CheckResult | null {
    const path = this.path(tree, command, ".json");
    try {
      const result = this.recent.get(path) ?? checkResultSchema.parse(JSON.parse(readFileSync(path, "utf8")));
      return result.command === command ? result : null;
    } catch {
      return null;
    }
  }

  /** A check that timed out or could not start says nothing lasting about its tree. */
  put(tree: string, result: CheckResult): void {
    if (result.ended !== "exited") return;
    const path = this.path(tree, result.command, ".json");
    if (this.recent.get(path) === result) return;
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(path, JSON.stringify(result));
    this.recent.set(path, result);
    const [oldest] = this.recent.keys();
    if (oldest !== undefined && this.recent.size > KEPT_IN_MEMORY) this.recent.delete(oldest);
  }
}
