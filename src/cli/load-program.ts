import { requireCompiled } from "../system/code-cache.js";
import { packagePath } from "../system/locations.js";
import type * as Program from "./program.js";

const LONG_LIVED_MS = 1000;

/** A short command is spared this, since Node's own modules load more slowly once a flag has changed. */
function limitGarbage(): void {
  setTimeout(async () => (await import("../system/heap.js")).keepHeapSmall(), LONG_LIVED_MS).unref();
}

/** The bundled program, with the code that this command ran last time already compiled. */
export function loadProgram(args: readonly string[]): typeof Program {
  const [command = ""] = args;
  const doesWork = /^[a-z]+$/.test(command) && !args.includes("--help") && !args.includes("-h");
  const bundle = requireCompiled(packagePath("dist", "program.cjs"), doesWork ? command : "help", limitGarbage);
  return (bundle as { cli(): typeof Program }).cli();
}
