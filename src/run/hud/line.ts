import { oneLine } from "../../system/text.js";
import { markedDollars } from "../policy/budget.js";
import type { HudPreset, HudSnapshot } from "./snapshot.js";

type Paint = (style: "bold" | "dim" | "red" | "yellow" | "cyan", text: string) => string;

interface Look {
  /** The run's own where the user names none. */
  preset?: HudPreset;
  now: number;
  paint: Paint;
}

const TAG = "[gaffer]";
const LONGEST_DETAIL = 100;
const TONES = { waiting: "yellow", paused: "yellow", blocked: "red", interrupted: "red" } as const;
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

/** What bash, zsh or tmux would run or expand, and a look-alike for each. */
const LIVE = /[`\\]|[$%](?=\S)|#(?=[^\s\d])/g;
const LOOK_ALIKES: Record<string, string> = { "`": "'", "\\": "∖", $: "＄", "%": "％", "#": "＃" };

/** An agent's words, safe even where the line is pasted into `PS1`. */
const inert = (text: string, length: number): string =>
  oneLine(text, length).replace(LIVE, (sign) => LOOK_ALIKES[sign] ?? "");

/** One line about the first of these runs. */
export function hudLine([run, ...others]: readonly HudSnapshot[], { preset, now, paint }: Look): string {
  if (!run) return `${paint("bold", TAG)} ${paint("dim", "No active modes")}`;
  const { state, detail, ralph, workers, costUsd, task } = run;
  const size = preset ?? run.preset;
  const isRunning = state === "running";
  const capped = (text: string, share: number) => (share > 0.7 ? paint(share > 0.9 ? "red" : "yellow", text) : text);
  const waiting = others.filter((other) => other.state === "waiting").length;
  const isTeam = isRunning && workers > 1 && size !== "minimal";

  const parts = [
    !isRunning && paint(TONES[state], detail ? `${state}: ${inert(detail, LONGEST_DETAIL)}` : state),
    isRunning && ralph && capped(`ralph:${ralph.at}/${ralph.of}`, ralph.at / ralph.of),
    isTeam && paint("cyan", "ultrawork"),
    isTeam && `team:${workers} workers`,
    isRunning && `turns:${run.turns}`,
  ];
  if (size !== "minimal") {
    parts.push(
      costUsd !== null && capped(markedDollars(costUsd, run.estimatedUsd), costUsd / run.maxCostUsd),
      paint("dim", `last:${ageText(now - run.lastAt)} ago`),
    );
  }
  if (size === "full") {
    parts.push(
      run.phase && `${run.kind === "run" ? "autopilot" : inert(run.kind, 20)}:${inert(run.phase, 30)}`,
      run.stage && `pipeline:${inert(run.stage, 30)}`,
      task && `task:${task.at}/${task.of}`,
      run.eco && "eco",
      `total-turns:${run.totalTurns}`,
    );
  }
  parts.push(waiting > 0 && paint("yellow", `+${waiting} waiting`));
  return `${paint("bold", TAG)} ${parts.filter(Boolean).join(" | ")}`;
}

function ageText(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / length)}${unit}`;
}

/** What `hud --json` prints. A blocked run has finished, so it is shown but not active. */
export const hudDocument = ([run, ...others]: readonly HudSnapshot[]): object =>
  run ? { active: run.state !== "blocked", ...run, others: others.map((other) => other.run) } : { active: false };
