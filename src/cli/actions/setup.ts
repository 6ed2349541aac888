import { refuseInsideRun } from "../../app/inside-run.js";
import {
  type FileOutcome,
  HOST_NAMES,
  HOSTS,
  type HostName,
  installedHosts,
  type SettingChange,
  setUpHost,
} from "../../hosts/index.js";
import { UsageError } from "../../system/errors.js";
import { isRecord } from "../../system/json.js";
import { packagePath } from "../../system/locations.js";
import { oneLine, printable } from "../../system/text.js";
import { type OutputFlags, output } from "../output.js";
import { shortPath } from "../terminal/home.js";
import { type Paint, painterFor } from "../terminal/style.js";

type SetupFlags = OutputFlags & Partial<Record<HostName | "dryRun" | "undo" | "stopHook", boolean>>;

const LOOKS = {
  add: ["+", "green", ""],
  update: ["~", "yellow", ": brought up to date"],
  remove: ["-", "red", ""],
  unchanged: ["=", "dim", ": already there"],
  keep: ["=", "yellow", ": you have your own, which stays"],
} as const;

const isEdit = ({ action }: SettingChange) => action !== "unchanged" && action !== "keep";

export function setup(flags: SetupFlags): void {
  refuseInsideRun(process.cwd());
  const named = HOST_NAMES.filter((name) => flags[name]);
  const names = named.length > 0 ? named : flags.undo ? HOST_NAMES : installedHosts();
  if (names.length === 0)
    throw new UsageError(
      "None of Codex, Claude Code, pi and opencode was found.",
      "Install one, or name it: gaffer setup --codex, --claude, --pi or --opencode",
    );
  const hosts = names.map((host) => ({ host, files: setUpHost(host, flags) }));
  const paint = painterFor(process.stdout);
  output(flags, { dryRun: flags.dryRun === true, undo: flags.undo === true, hosts }, () => {
    const blocks = hosts.flatMap(({ host, files }) => {
      const lines = files.flatMap((file) => fileLines(file, paint));
      return lines.length > 0 ? [paint("bold", HOSTS[host].title), ...lines].join("\n") : [];
    });
    const changed = hosts.filter(({ files }) => files.some(({ changes }) => changes.some(isEdit)));
    return [...blocks, closing(flags, changed)].join("\n\n");
  });

  const [first, ...others] = hosts.flatMap(({ files }) => files).filter(({ problem }) => problem);
  if (first)
    throw new UsageError(
      [first, ...others].map(({ path, problem = "" }) => `${path} was left alone: ${oneLine(problem)}.`).join("\n"),
      "Correct that, and run this again.",
    );
}

function fileLines({ path, changes }: FileOutcome, paint: Paint): string[] {
  const lines = changes.flatMap(({ action, what, key, value }) => {
    const [sign, colour, remark] = LOOKS[action];
    const entries = isRecord(value)
      ? Object.entries(value).map(([name, each]) => [`${key}.${name}`, each])
      : [[key, value]];
    const shown = value === undefined || action === "unchanged" ? [] : entries;
    const label = action === "keep" ? "gaffer's would be " : "";
    return [
      `    ${paint(colour, `${sign} ${what}${remark}`)}`,
      ...shown.map(([name, each]) => paint("dim", printable(`        ${label}${name} = ${JSON.stringify(each)}`))),
    ];
  });
  return lines.length > 0 ? [`  ${shortPath(path)}`, ...lines] : [];
}

function closing({ dryRun, undo, stopHook }: SetupFlags, changed: readonly { host: HostName }[]): string {
  if (changed.length === 0) return undo ? "There was nothing to undo." : "Nothing was changed.";
  if (dryRun) return "Nothing was written. Run this without --dry-run to make these changes.";
  if (undo) return "Undone.";
  const isPassing = /[\\/]_npx[\\/]/.test(packagePath());
  return [
    ...changed.map(({ host }) => HOSTS[host].next),
    ...(isPassing ? ["This gaffer lives in npx's cache, which may be emptied. Install it, and run this again."] : []),
    ...(stopHook ? ["To do without the stop hook: gaffer setup --no-stop-hook"] : []),
    "To take it all back: gaffer setup --undo",
  ].join("\n");
}
