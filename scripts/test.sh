#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests: on the CPU device, and on a GPU
# too if there is one. It leaves out the slow ones, which wait for compilers. Arguments go to
# ctest in place of that choice, so `scripts/test.sh -L slow` runs those.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh --tests
cmake --preset release -DCUKILN_TESTS=ON >/dev/null
cmake --build build --parallel "$(nproc)"
(($# > 0)) || set -- --label-exclude slow
ctest --test-dir build --parallel "$(nproc)" --output-on-failure "$@"

# GoogleTest marks each test that it skips; CTest shows only whole programs.
echo "Skipped tests, by reason:"
sed -n '/: Skipped$/{n;s/:.*//;p}' build/Testing/Temporary/LastTest.log | sort | uniq -c
