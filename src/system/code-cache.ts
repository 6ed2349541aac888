// Compiling is most of a short command's time, and Node 20 keeps no compiled code by itself.
import * as fs from "node:fs";
import { createRequire, Module } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import * as zlib from "node:zlib";
import { userCacheDir } from "./locations.js";

/** V8 drops code that has not run for a while, so a long command must not wait for its end. */
const SAVE_AFTER_MS = 3000;
const BAD_INPUT = 2;
const SUM_BYTES = 8;

/**
 * Loads an ASCII file as `require` would. As a script, it must give its module's function: to wrap it in one here would
 * copy it. Each `use` keeps the code that it ran, for the next process. Until it is `kept`, V8's flags must not change.
 */
export function requireCompiled(file: string, use: string, kept = () => {}): unknown {
  const { size, ctimeMs } = fs.statSync(file);
  // V8 itself would take code for any source of the same length.
  const stamp = Buffer.from(`${file} ${size} ${ctimeMs} ${process.version} ${process.arch}\n`);
  const cacheFile = join(cacheFolder(file), `${use}.bin`);
  const cachedData = readCache(cacheFile, stamp);
  const script = new Script(fs.readFileSync(file, "latin1"), { filename: file, cachedData });
  if (!cachedData || script.cachedDataRejected) saveLater(cacheFile, stamp, script, kept);
  else kept();

  const require = createRequire(file);
  const loaded = Object.assign(new Module(file), { filename: file, loaded: true });
  // A stage's module may import the library, which must be this copy.
  require.cache[file] = loaded;
  script.runInThisContext()(loaded, loaded.exports, require, file);
  return loaded.exports;
}

/** Never the temporary folder, where a sandboxed agent may write. */
function cacheFolder(file: string): string {
  return join(isOursToWrite(dirname(file)) ? dirname(file) : userCacheDir(), "code-cache");
}

/** What root leaves in a user's install, the user's next upgrade cannot remove. */
function isOursToWrite(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return !process.getuid || process.getuid() === fs.statSync(folder).uid;
  } catch {
    return false;
  }
}

/** V8 crashes on damaged code, at every start. Node has the checksum from 20.15 on. */
const headerFor = (stamp: Buffer, code: Buffer): Buffer =>
  Buffer.concat([stamp, Buffer.from((zlib.crc32?.(code) ?? 0).toString(16).padStart(SUM_BYTES, "0"))]);

function readCache(cacheFile: string, stamp: Buffer): Buffer | undefined {
  try {
    const content = fs.readFileSync(cacheFile);
    const code = content.subarray(stamp.length + SUM_BYTES);
    return content.subarray(0, stamp.length + SUM_BYTES).equals(headerFor(stamp, code)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function saveLater(cacheFile: string, stamp: Buffer, script: Script, kept: () => void): void {
  const save = () => {
    clearTimeout(timer);
    process.off("exit", save);
    // A mistyped command has run nothing worth keeping.
    if (process.exitCode === BAD_INPUT) return;
    const code = script.createCachedData();
    writeCache(cacheFile, Buffer.concat([headerFor(stamp, code), code]));
    kept();
  };
  const timer = setTimeout(save, SAVE_AFTER_MS).unref();
  process.on("exit", save);
}

function writeCache(cacheFile: string, content: Buffer): void {
  const draft = `${cacheFile}.${process.pid}`;
  try {
    fs.mkdirSync(dirname(cacheFile), { recursive: true });
    const file = fs.openSync(draft, "wx");
    try {
      fs.writeFileSync(file, content);
      // V8 trusts what it is given, so a power cut must not leave a part of it.
      fs.fsyncSync(file);
      fs.closeSync(file);
      fs.renameSync(draft, cacheFile);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // The next start is only slower.
  }
}
