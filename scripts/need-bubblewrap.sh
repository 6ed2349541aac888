#!/usr/bin/env bash
# Where no bwrap is on PATH, it installs Debian's.
set -euo pipefail

command -v bwrap >/dev/null && exit
if ! command -v apt-get >/dev/null || [ "$(id -u)" != 0 ]; then
  echo "These tests need bubblewrap on PATH. Install it, or run this as root on Debian." >&2
  exit 2
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap
