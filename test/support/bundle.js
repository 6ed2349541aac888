import { execFileSync } from "node:child_process";

/** Tests drive the bundled program, as users do. */
export default function bundle() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
