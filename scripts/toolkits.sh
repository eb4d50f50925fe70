#!/usr/bin/env bash
# Runs the compile tests and a set of programs with NVIDIA's wheels of each CUDA that cukiln claims,
# and compares the NVRTC of 12.4, 13.0 and 13.5 with nvcc. `--all` compares that of each, and
# `--newest` does both with the newest wheels alone.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  "" | --all) scripts/install.sh --tests --wheels ;;
  *) scripts/install.sh --tests --wheels "$@" ;;
esac
[[ -f build/bin/jit_test ]] || cmake --preset release -DCUKILN_TESTS=ON >/dev/null
examples=(01_hello 03_template 05_shared_address 09_progress_by_hand)
cmake --build build --parallel "$(nproc)" --target cukiln_command {jit,link,driver}_test "${examples[@]}"

versions=$PWD/.toolkit/versions
if [[ ${1:-} == --newest ]]; then toolkits=("$versions/newest"); else toolkits=("$versions"/1*); fi
export CUKILN_CACHE_DIR=$PWD/build/test-cache EXAMPLES=${examples[*]}

run_each() { for program; do "../build/bin/$program" || return; done; }

test_toolkit() {
  export CUKILN_TOOLKIT=$1
  local log=$PWD/build/toolkit-${1##*/}.log
  local saxpy=(build/bin/cukiln run examples/kernels/saxpy.cu -k 'saxpy<float>' --grid 4 --block 256)
  local arguments=(-- 2.5 in:f32x1024=iota inout:f32x1024=1 1024)
  if { (cd tests && run_each {jit,link,driver}_test) && (cd examples && run_each $EXAMPLES) &&
       "${saxpy[@]}" "${arguments[@]}" && "${saxpy[@]}" --progress "${arguments[@]}"; } &>"$log"; then
    echo "CUDA ${1##*/}: the compile tests and the programs pass"
  else
    grep -v '^\[ *\(RUN\|OK\) *\]' "$log"
    echo "CUDA ${1##*/} FAILED"
    return 1
  fi
}
export -f run_each test_toolkit
printf '%s\0' "${toolkits[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'test_toolkit "$0"'

(($# > 0)) || toolkits=("$versions"/{12.4,13.0,13.5})
PATH=$PATH:$versions/13.0/nvidia/cu13/bin \
  python3 tests/toolkits/differential.py build/bin/cukiln build/differential "${toolkits[@]}"
