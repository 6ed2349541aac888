// A pi extension that gaffer loads for each call. pi has no permission check, so its file tools could write anywhere.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";

function isInside(path) {
  // pi drops a leading `@` and expands `~`.
  let existing = resolve(path.replace(/^@/, "").replace(/^~(?=$|[\\/])/, () => homedir()));
  while (!existsSync(existing) && dirname(existing) !== existing) existing = dirname(existing);
  const way = relative(realpathSync(process.cwd()), realpathSync(existing));
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export default function confine(pi) {
  pi.on("tool_call", ({ toolName, input }) => {
    if ((toolName !== "write" && toolName !== "edit") || isInside(String(input.path))) return undefined;
    return { block: true, reason: `Only files under ${process.cwd()} may be changed.` };
  });
}
