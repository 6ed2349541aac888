#!/usr/bin/env bash
# Runs the tests that need Temporal's server and its whole SDK, which are fetched into .cache/. Arguments go to
# vitest; `bench` as the first runs bench/temporal.mjs instead.
set -euo pipefail
cd "$(dirname "$0")/.."

cache="$PWD/.cache/temporal"
sdk="@temporalio/worker@$(node -p 'require("@temporalio/client/package.json").version')"

if [ "$(cat "$cache/installed" 2>/dev/null)" != "$sdk" ]; then
  mkdir -p "$cache"
  npm install --prefix "$cache" --ignore-scripts --no-audit --no-fund --loglevel error --save-exact "$sdk"
  echo "$sdk" >"$cache/installed"
fi

export PATH="$PATH:$cache/server/bin" NODE_PATH="$cache/node_modules"
if ! command -v temporal >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "These tests need Temporal's CLI. Put \`temporal\` on PATH, or install micromamba, which will fetch it." >&2
    exit 2
  fi
  micromamba create --yes --quiet --prefix "$cache/server" --channel conda-forge temporalio-cli
fi

if [ "${1:-}" = bench ]; then
  npm run --silent bundle
  exec node bench/temporal.mjs
fi
exec node_modules/.bin/vitest run --project temporal "$@"
