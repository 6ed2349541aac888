import { requireCompiled } from "../system/code-cache.js";
import { packagePath } from "../system/locations.js";
import type * as Program from "./program.js";

/** The bundled program, with the code that this command ran last time already compiled. */
export function loadProgram(args: readonly string[]): typeof Program {
  const [command = ""] = args;
  const doesWork = /^[a-z]+$/.test(command) && !args.includes("--help") && !args.includes("-h");
  const bundle = requireCompiled(packagePath("dist", "program.cjs"), doesWork ? command : "help");
  return (bundle as { cli(): typeof Program }).cli();
}
