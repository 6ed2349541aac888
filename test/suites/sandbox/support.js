import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { project } from "../../support/project.js";
import { scratch, writeFiles } from "../../support/repo.js";

export const ADD = "export const add = (a, b) => a + b;\n";
export const TIDIED = ADD.replace("a + b", "b + a");
export const BROKEN = ADD.replace("+", "-");

export const testFile = (title, body, imports = 'import { add } from "../src/add.js";') =>
  `import assert from "node:assert";\nimport fs from "node:fs";\nimport test from "node:test";\n${imports}\ntest("${title}", async () => { ${body} });\n`;

/** A real worker of the user's own: it runs the shell line in `script`, and answers. */
const WORKER = `read -r start; case $start in *'"role":"worker"'*) sh "$0" >&2;; esac
echo '{"type":"result","value":{"status":"DONE","summary":"Done.","findings":[]}}'`;

/** `out` is a temporary folder, in which confined commands can leave what they saw. */
export function shop({ files, config, env, inHome = {} } = {}) {
  const out = scratch();
  const script = join(out, "worker.sh");
  const box = project({
    files: {
      "package.json": '{ "type": "module" }',
      "src/add.js": ADD,
      "test/add.test.js": testFile("adds", "assert.equal(add(1, 2), 3);"),
      ...files,
    },
    env: { OUT: out, ...env },
    config: {
      agent: "mine",
      agents: { mine: { command: ["sh", "-c", WORKER, script] } },
      checks: ["node --test"],
      limits: { repairs: 0, debugLoops: 0, replans: 0, pivots: 0 },
      ...config,
    },
  });
  writeFiles(box.home, inHome);
  box.env.REPO = box.dir;
  return {
    ...box,
    out,
    saw: (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), "utf8") : null),
    /** A run whose worker runs `first`, and then gives src/add.js this text. */
    tidy(text = TIDIED, first = "") {
      writeFiles(out, { "worker.sh": `${first}\ncat >src/add.js <<'END'\n${text}END\n` });
      return box.runPlan([{ id: "tidy", goal: "Tidy up", files: ["src/add.js"] }]);
    },
  };
}
