// Has npm and Yarn say, as Make does, when they run a script in another folder: tools name files relative to it.
const childProcess = require("node:child_process");
const { resolve, sep } = require("node:path");

function announce(move, folder) {
  for (const stream of [process.stdout, process.stderr]) stream.write(`gaffer: ${move} directory '${folder}'\n`);
}

exports.watch = () => {
  const { spawn } = childProcess;
  childProcess.spawn = (...args) => {
    const { cwd, stdio, env } = args.at(-1) ?? {};
    // A silent script's output may be another program's input.
    const isSilent =
      env?.npm_config_loglevel === "silent" || process.argv.some((arg) => /^(-s|--silent|--json|exec|x)$/.test(arg));
    const folder = typeof cwd === "string" ? resolve(cwd) : process.cwd();
    // A script that runs above the caller belongs to the same package, and the caller may be a test that reads its output.
    const isOwn = (process.cwd() + sep).startsWith(folder + sep);
    if (stdio !== "inherit" || isSilent || isOwn) return spawn(...args);
    announce("Entering", folder);
    return spawn(...args).once("exit", () => announce("Leaving", folder));
  };
};
