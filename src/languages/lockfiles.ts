const LOCKFILES: Record<string, readonly string[]> = {
  "package.json": ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock"],
  "Cargo.toml": ["Cargo.lock"],
  "go.mod": ["go.sum"],
};

/** The files that a tool writes when this manifest changes. */
export const lockfilesOf = (manifest: string): readonly string[] =>
  Object.hasOwn(LOCKFILES, manifest) ? (LOCKFILES[manifest] ?? []) : [];
