// Presses Tab in the real shells. It needs zsh, fish and util-linux's `script`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GAFFER, project } from "../../support/project.js";
import { until } from "../../support/repo.js";
import { addTask, WORDS, writes } from "../../support/words.js";

const SHELLS = {
  bash: { command: "bash --norc -i", load: 'eval "$(gaffer completion bash)"' },
  zsh: { command: "zsh -f -i", load: 'bindkey -e; autoload compinit; compinit -uD; eval "$(gaffer completion zsh)"' },
  fish: { command: "fish -N -i", load: "set -g fish_autosuggestion_enabled 0; gaffer completion fish | source" },
};
const [LINE_START, LINE_END] = ["\x01", "\x05"];
const ODD_BRANCH = "odd$(>ran);x";

test.each(Object.keys(SHELLS))("%s completes commands, flags and values", async (shell) => {
  const app = project({ files: WORDS, config: { checks: [] }, roles: { worker: writes("right") } });
  const { run, branch } = (await app.runPlan([addTask("a")])).report;
  app.git("branch", ODD_BRANCH);
  mkdirSync(join(app.root, "bin"));
  symlinkSync(GAFFER, join(app.root, "bin/gaffer"));
  // What is typed before the Tab, and the last word after it.
  const cases = {
    rev: "revise",
    "backlog r": "run",
    "backlog run --dir": "--dirty",
    "completion f": "fish",
    "run 'a goal' --on-failure a": "ask",
    "hud --preset=m": "--preset=minimal",
    "status --run ": run,
    "sync --base gaf": branch,
    "pr --base od": ODD_BRANCH,
    "run --agent pl": "played",
    "run --limit evi": "evidenceSeconds=",
    "run --plan lib/w": "lib/words.js",
    "run --plan=lib/w": "--plan=lib/words.js",
    "run --model packa": "packa",
    complet: "completion",
  };

  const env = { ...app.env, TERM: "xterm", PATH: `${join(app.root, "bin")}:${app.env.PATH}` };
  const terminal = spawn("script", ["-qc", SHELLS[shell].command, "/dev/null"], { cwd: app.dir, env });
  onTestFinished(() => terminal.kill());
  terminal.stdout.resume();
  const results = join(app.root, "results");
  const type = async (keys, index) => {
    // A shell may write one word at a time, so the file gets its name once it is whole.
    terminal.stdin.write(
      `${keys}${LINE_START}printf '%s\\n' > ${results}.part ${LINE_END}; mv ${results}.part ${results}${index}\r`,
    );
    await until(() => app.exists(`../results${index}`), keys);
    return readFileSync(results + index, "utf8")
      .trimEnd()
      .split("\n")
      .at(-1);
  };
  await type(`loaded; ${SHELLS[shell].load}`, "");
  const seen = {};
  for (const [index, typed] of Object.keys(cases).entries()) seen[typed] = await type(`gaffer ${typed}\t`, index);
  terminal.stdin.write("exit\r");
  await once(terminal, "close");
  expect(seen).toEqual(cases);
  expect(app.exists("ran")).toBe(false);
});
