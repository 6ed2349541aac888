import { UsageError } from "../../core/errors.js";
import { listed } from "../../core/text.js";
import { Git } from "../git/command.js";
import { type CommitSite, gitAsUser } from "./as-user.js";
import { failureOf } from "./setup.js";

/** Merges a branch's commit into the one that is checked out, as the user would. Gives the merge commit. */
export async function mergeAsUser(site: CommitSite, branch: string, commit: string): Promise<string> {
  const { files } = site;
  let { head } = files;
  try {
    const flags = ["--no-ff", "--commit", "--no-squash", "--no-edit", "--no-autostash"];
    const result = await gitAsUser(site, ["merge", ...flags, "-m", `Merge branch '${branch}'`, commit]);
    if (result.code === 0) {
      head = await files.git.text(["rev-parse", "HEAD"]);
      return head;
    }
    const conflicts = await new Git(files.slot.path).list(["diff", "-z", "--name-only", "--diff-filter=U"]);
    if (conflicts.length > 0) {
      throw new UsageError(
        `${branch} conflicts with your branch in ${listed(conflicts)}. Nothing was changed.`,
        `Run \`git merge ${branch}\` and resolve the conflicts.`,
      );
    }
    throw new UsageError(
      `Git would not merge ${branch}, and nothing was changed:\n${failureOf("`git merge`", result)}`,
      "Mend what git names, then merge again.",
    );
  } finally {
    await files.moveHead(head);
    await files.reset(head);
  }
}
