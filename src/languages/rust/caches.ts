import { homedir } from "node:os";
import { join } from "node:path";
import { type Cache, cachesIn, cachesOf } from "../caches.js";

export const cargoHome = (): string => process.env.CARGO_HOME || join(homedir(), ".cargo");

/** Not all of Cargo's home, which also holds programs and config. */
export const caches = (): Cache[] => [
  ...cachesOf("cargo", join(cargoHome(), "registry"), join(cargoHome(), "git")),
  ...[".package-cache", ".package-cache-mutate"].map((lock) => ({
    path: join(cargoHome(), lock),
    program: "cargo",
    isFile: true,
  })),
  ...cachesIn("cargo", "SCCACHE_DIR"),
  { path: process.env.RUSTUP_HOME || join(homedir(), ".rustup"), isForInstalls: true },
];
