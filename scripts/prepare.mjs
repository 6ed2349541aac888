// npm runs this before it packs or links a checkout, which may be a fresh clone that it made of a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const npm = (...args) =>
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });

// To give its clone the build's tools, npm runs `npm install` there. Under `--global` that inherits the flag, so it
// installs no tools, and turns the folder that gaffer is about to be unpacked into into a link to the short-lived clone.
// Nothing else is in that folder yet: a package with `bundleDependencies` is unpacked before its dependencies are.
const isNpmsClone = "_PACOTE_NO_PREPARE_" in process.env;
if (isNpmsClone) {
  const destination = join(npm("root", "--global").trim(), "gaffer");
  if (existsSync(destination) && realpathSync(destination) === realpathSync(".")) {
    unlinkSync(destination);
    mkdirSync(destination);
  }
}

if (!existsSync("node_modules/esbuild"))
  npm("ci", "--global=false", "--location=project", "--include=dev", "--ignore-scripts");
