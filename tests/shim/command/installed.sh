#!/usr/bin/env bash
# installed.sh BUILD: runs test_project.py with a command that was installed and then moved.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved"
if compgen -G "$work/moved/lib*/libcuda*"; then
  echo "these are where a loader would find them"
  exit 1
fi
cd "$(dirname "$0")"
CUKILN_COMMAND=$work/moved/bin/cukiln python3 -B -m unittest test_project
