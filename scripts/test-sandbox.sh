#!/usr/bin/env bash
# Runs the tests of confinement. Linux only. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."
bash scripts/need-bubblewrap.sh
exec node_modules/.bin/vitest run --project sandbox "$@"
