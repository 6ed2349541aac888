#!/usr/bin/env node
// The `gaffer` command. Loading the whole program would use up the time that `gaffer hud` may take.
import { plainHudFlags, printHud } from "./hud.js";

const flags = plainHudFlags(process.argv.slice(2));
if (flags) printHud(flags);
else void import("./load-program.js").then(({ loadProgram }) => loadProgram(process.argv.slice(2)).main(process.argv));
