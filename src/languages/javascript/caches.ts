import { homedir } from "node:os";
import { join } from "node:path";
import { textOf } from "../../system/files.js";
import { type Cache, cachesIn, cachesOf, dataHome } from "../caches.js";

/** A setting of npm's or pnpm's, from a variable or the user's own files. */
function setting(name: string): string | undefined {
  const variable = new RegExp(`^p?npm_config_${name.replaceAll("-", "_")}$`, "i");
  const files = [".npmrc", ".config/pnpm/rc"].map((file) => textOf(join(homedir(), file)) ?? "");
  return (
    Object.entries(process.env).find(([key]) => variable.test(key))?.[1] ??
    new RegExp(`^${name} *= *"?([^"\r\n]+)`, "m").exec(files.join("\n"))?.[1]
  );
}

export function pnpmStore(): string {
  const usual = join(process.platform === "darwin" ? join(homedir(), "Library") : dataHome(), "pnpm");
  return setting("store-dir") ?? join(process.env.PNPM_HOME || usual, "store");
}

export const caches = (): Cache[] => [
  ...cachesOf("npm", setting("cache") ?? "~/.npm"),
  ...cachesOf("pnpm", pnpmStore()),
  ...cachesOf("yarn", process.env.YARN_GLOBAL_FOLDER ?? "~/.yarn/berry"),
  ...cachesOf(
    undefined,
    join(dataHome(), "yarn", "berry"),
    "/usr/local/share/.cache/yarn",
    "~/.node-gyp",
    "~/.electron-gyp",
  ),
  ...cachesOf("bun", join(process.env.BUN_INSTALL || join(homedir(), ".bun"), "install", "cache")),
  ...cachesIn("node", "YARN_CACHE_FOLDER", "BUN_INSTALL_CACHE_DIR", "COREPACK_HOME", "NODE_COMPILE_CACHE"),
  ...cachesIn("node", "CYPRESS_CACHE_FOLDER", "PLAYWRIGHT_BROWSERS_PATH", "PUPPETEER_CACHE_DIR"),
];
