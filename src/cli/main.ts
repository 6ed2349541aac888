#!/usr/bin/env node
// The `gaffer` command. This file alone is bundled as CommonJS: merely starting Node's loader of ES modules would
// use up the time that `gaffer hud` may take.
import { plainHudFlags, printHud } from "./hud.js";

const flags = plainHudFlags(process.argv.slice(2));
if (flags) printHud(flags);
else void import("./gaffer.js");
