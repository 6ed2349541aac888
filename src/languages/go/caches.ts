import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { textOf } from "../../system/files.js";
import { type Cache, cachesOf } from "../caches.js";

/** A variable, or what `go env -w` has saved for it. */
function setting(name: string): string | undefined {
  const { GOENV, XDG_CONFIG_HOME } = process.env;
  const isMac = process.platform === "darwin";
  const folder = isMac
    ? join(homedir(), "Library", "Application Support")
    : XDG_CONFIG_HOME || join(homedir(), ".config");
  return (
    process.env[name] || new RegExp(`^${name}=(.+)`, "m").exec(textOf(GOENV || join(folder, "go", "env")) ?? "")?.[1]
  );
}

/** The build cache is in the user's cache folder, unless it is moved. */
export function caches(): Cache[] {
  const first = setting("GOPATH")?.split(delimiter)[0] ?? join(homedir(), "go");
  return cachesOf("go", join(first, "pkg"), ...["GOMODCACHE", "GOCACHE", "GOTMPDIR"].map(setting));
}
