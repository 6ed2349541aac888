#!/usr/bin/env bash
# The tests run confined, as users do. Where no bwrap is on PATH, it installs Debian's.
set -euo pipefail

if [ "$(uname)" != Linux ] || command -v bwrap >/dev/null; then exit; fi
if ! command -v apt-get >/dev/null || [ "$(id -u)" != 0 ]; then
  echo "These tests need bubblewrap on PATH. Install it, or run this as root on Debian." >&2
  exit 2
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap
