#!/usr/bin/env bash
# check.sh BUILD: builds and runs the API test, the C test and the examples of each release in
# commits.txt, unchanged, against the cukiln in BUILD.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
source=$(realpath "$here/../../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Outside the tree, a program would not find the wheels that install.sh put into it.
for wheels in "$source"/.toolkit/cuda1?; do
  [[ ! -d $wheels ]] || export CUKILN_TOOLKIT=$wheels
done
export CUKILN_CACHE_DIR=$1/test-cache
cmake --install "$1" --prefix "$work/installed" >/dev/null

for commit in $(<"$here/commits.txt"); do
  if ! git -C "$source" cat-file -e "$commit"; then
    echo "SKIPPED: the history of this checkout does not reach $commit"
    continue
  fi
  mkdir "$work/$commit"
  git -C "$source" archive "$commit" examples tests/c tests/project | tar -x -C "$work/$commit"
  cmake -S "$here" -B "$work/$commit/build" -G Ninja -DRELEASED="$work/$commit" \
        -DCMAKE_PREFIX_PATH="$work/installed" >/dev/null
  cmake --build "$work/$commit/build" --parallel "$(nproc)"
  ctest --test-dir "$work/$commit/build" --parallel "$(nproc)" --output-on-failure
done
