#!/usr/bin/env bash
# Installs the last commit outside the checkout, as a user would, and runs it there.
set -euo pipefail
cd "$(dirname "$0")/.."
exec node_modules/.bin/vitest run --project package "$@"
