import { detached } from "../../languages/report.js";

const MOST_FOLDERS = 1000;
/** Make prints this, and `assets/reporters/workspaces.cjs` has npm and Yarn do the same. */
const MOVE = /^[\w.-]+(?:\[\d+\])?: (Entering|Leaving) directory [`'](.+)'$/;
/** pnpm announces a script in one way when it runs alone, and in another when it puts a prefix before each line. */
const PNPM_ALONE = /^> \S+@\S* \S+ ((?:\/|[A-Za-z]:\\).*)$/;
const PNPM_PREFIXED = /^(\S+) (\S+)\$ /;

/** Follows, through one stream of a check's output, in which folder the program that prints is running. */
export class Folders {
  private readonly entered: string[] = [];
  private script: string | undefined;
  private readonly prefixes = new Map<string, string>();

  /** The line as its program printed it, and that program's folder if it is known. */
  read(line: string): { text: string; folder: string | undefined } {
    const end = this.prefixes.size > 0 ? line.indexOf(": ") : -1;
    const folder = end > 0 ? this.prefixes.get(line.slice(0, end)) : undefined;
    if (folder) return { text: line.slice(end + 2), folder };
    if (line.length < 1000) this.follow(line);
    return { text: line, folder: this.script ?? this.entered.at(-1) };
  }

  private follow(line: string): void {
    const [, move, folder = ""] = MOVE.exec(line) ?? [];
    if (move === "Leaving") this.entered.pop();
    else if (move && this.entered.length < MOST_FOLDERS) this.entered.push(detached(folder, 1000));
    this.script = move ? undefined : (PNPM_ALONE.exec(line)?.[1] ?? this.script);
    const [, member, script] = PNPM_PREFIXED.exec(line) ?? [];
    if (member && this.prefixes.size < MOST_FOLDERS) this.prefixes.set(`${member} ${script}`, member);
  }
}
