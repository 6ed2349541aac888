import { chmodSync } from "node:fs";
import { join } from "node:path";
import { project } from "../support/project.js";
import { WORDS, writes } from "../support/words.js";

/** The words project with no checks of its own, and a worker that does its task unless told otherwise. */
export function words({ files, config, worker = writes("right"), roles } = {}) {
  const repo = project({
    files: { ...WORDS, ...files },
    config: { checks: [], ...config },
    roles: { worker, ...roles },
  });
  const script = (path, body) => {
    repo.write({ [path]: `#!/bin/sh\n${body}\n` });
    chmodSync(join(repo.dir, path), 0o755);
    return join(repo.dir, path);
  };
  return {
    ...repo,
    script,
    hook: (name, body) => script(`.git/hooks/${name}`, body),
    message: ({ branch }) => repo.git("log", "-1", "--format=%B", branch),
    /** The files that a run's own commits change. */
    landed: ({ branch }) => repo.git("diff", "--name-only", "main", branch).split("\n").filter(Boolean),
  };
}

/** A worker that does its task, and this besides. */
export const also = (command) => (call) => {
  writes("right")(call);
  call.sh(command);
};
