import { join } from "node:path";
import { type Cache, cachesIn, cachesOf, dataHome } from "../caches.js";

/** Unless a variable moves them, pip, uv and Poetry keep theirs in the user's cache folder. */
export const caches = (): Cache[] => [
  ...cachesIn("python3", "PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "PDM_CACHE_DIR", "PYTHONPYCACHEPREFIX"),
  ...cachesIn("python3", "MYPY_CACHE_DIR", "RUFF_CACHE_DIR", "PRE_COMMIT_HOME"),
  ...cachesOf(undefined, join(dataHome(), "virtualenv")),
  { path: process.env.UV_PYTHON_INSTALL_DIR || join(dataHome(), "uv", "python"), program: "uv", isForInstalls: true },
];
