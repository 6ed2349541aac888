import type { Diff } from "../../system/git/snapshot.js";
import { languageOf } from "../table.js";
import { hasApi } from "../test-files.js";
import { authChange } from "./auth-flow.js";
import { schemaChange } from "./schema.js";
import { isSchemaPath } from "./sensitivity.js";
import type { ApiChanges } from "./types.js";

/** Changes to a database schema, and to an existing authentication or authorization flow. */
export async function sensitiveChanges(diff: Diff, makeWay: () => Promise<void>): Promise<ApiChanges["sensitive"]> {
  const found: ApiChanges["sensitive"] = [];
  const versions = [];
  for (const { path, status } of diff.changes) {
    const isReadable = languageOf(path) || isSchemaPath(path) || /\.sql$/i.test(path);
    if (!isReadable || !hasApi(path.replace(/(^|\/)scripts\/(?=.*\.sql$)/, "$1"))) continue;
    const before = status === "added" ? "" : await diff.before.read(path);
    const after = status === "deleted" ? "" : await diff.after.read(path);
    if (before !== null && after !== null) versions.push({ path, before, after });
  }
  for (const [file, what] of await schemaChange(versions, makeWay)) found.push({ kind: "schema", file, what });
  for (const [file, what] of await authChange(versions, makeWay)) found.push({ kind: "auth", file, what });
  return found;
}
