#!/usr/bin/env bash
# Checks all C++ with clang-format and clang-tidy, and Python with ruff and mypy. An argument runs
# clang-tidy only on the unity files whose path matches it, such as `ptx`. `--fix` reformats instead.
# python.sh runs mypy on the Python package, whose stub comes from its build.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files -z --cached --others --exclude-standard '*.cpp' '*.hpp' '*.[ch]'; }

if [[ ${1:-} == --fix ]]; then
  sources | xargs -0 clang-format-22 -i
  exit
fi
sources | xargs -0 clang-format-22 --dry-run --Werror
if (($# == 0)); then
  .toolkit/python/bin/ruff check --no-cache
  .toolkit/python/bin/ruff format --no-cache --check
  PYTHONPATH=.toolkit/python python3 -m mypy --strict --ignore-missing-imports \
    --cache-dir build-lint/mypy --exclude bench/python bench src/shim/hooks tests/shim/command
fi
cmake --preset lint >/dev/null
cmake --build build-lint --target cukiln_generated >/dev/null
run-clang-tidy-22 -quiet -hide-progress -p build-lint -config-file .clang-tidy "^(?!.*/cukiln_embedded/).*${1:-}"
