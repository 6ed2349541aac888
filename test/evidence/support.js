import { onTestFinished } from "vitest";
import { changedCode } from "../../src/gates/evidence/changed-code.js";
import { suspectsIn } from "../../src/gates/evidence/cheats/special-cased.js";
import { Sources } from "../../src/gates/evidence/sources.js";
import { openRepo } from "../../src/system/git/repo.js";
import { makeRepo } from "../support/repo.js";

/** What the evidence gate reads of a change, before it runs anything. */
export async function read(before, after) {
  const user = makeRepo({ "README.md": "A shop.\n", ...before });
  const [repo, candidate] = [await openRepo(user.dir), user.commit(after)];
  const diff = await repo.diff(user.base, candidate);
  const sources = new Sources();
  onTestFinished(() => sources.close());
  const code = await changedCode({ base: user.base, candidate, services: { repo }, diff: async () => diff }, sources);
  return { diff, sources, code, results: [] };
}

/** What its surest suspect would come to, if a test needed it. */
export async function judged(before, after) {
  const [suspect] = await suspectsIn(await read(before, after));
  return suspect ? (suspect.mayBeHonest ? "warn" : "block") : "none";
}
