import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openTrial } from "../../bench/gates/trial.mjs";
import { makeRepo } from "./repo.js";

/** A repo whose changes go through the real gates, with no agent. The caller closes it. */
export async function gatedProject(files, settings) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "gaffer-test-")));
  process.env.GAFFER_HOME = join(folder, "home");
  const user = makeRepo(files, join(folder, "repo"));
  const trial = await openTrial(user.dir, settings);
  const { base } = user;

  /** One commit on the base, of these changes in turn. A change may be a function of a file's text. */
  function commit(...layers) {
    const changed = {};
    for (const layer of layers) {
      const old = { ...files, ...changed };
      for (const [path, edit] of Object.entries(layer ?? {}))
        changed[path] = typeof edit === "function" ? edit(old[path], old) : edit;
    }
    const made = user.commit(changed);
    user.git("reset", "-q", "--hard", base);
    return made;
  }

  /** The verdict on a worker's changes, made after a tester's if there are any. The task's files are those changed. */
  async function judge(layers, { tester, task: more } = {}) {
    const task = { files: layers.flatMap((layer) => Object.keys(layer ?? {})), ...more };
    let frozen = null;
    if (tester) {
      task.tests = Object.keys(tester);
      const red = await trial.judge({ base, commit: commit(tester), task, role: "tester" });
      if (red.kind !== "red") throw new Error(`The tester's work was not taken: ${JSON.stringify(red)}`);
      frozen = red.tests;
    }
    const candidate = commit(tester, ...layers);
    return { candidate, verdict: await trial.judge({ base, commit: candidate, task, frozen }) };
  }

  async function close() {
    await trial.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  return { folder, base, judge, check: trial.check, findings: (candidate) => trial.findings(base, candidate), close };
}
