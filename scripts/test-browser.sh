#!/usr/bin/env bash
# Runs the tests that need a browser. Where no chromium is on PATH, it installs Debian's. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v chromium >/dev/null; then
  if ! command -v apt-get >/dev/null || [ "$(id -u)" != 0 ]; then
    echo "The browser tests need chromium on PATH. Install it, or run this as root on Debian." >&2
    exit 2
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium
fi

exec node_modules/.bin/vitest run --project browser "$@"
