#!/usr/bin/env bash
# Makes the PTX in this folder again, all but written.ptx. It needs nvcc, clang and Triton, but no GPU.
set -euo pipefail
cd "$(dirname "$0")"

nvcc -ptx -G -arch=sm_75 ../programs/language.cu -o nvcc_debug.ptx
for level in O0 O2; do
  "${CLANG:-clang++}" -S -$level --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib \
    -include without_toolkit.h ../programs/language.cu -o clang_$level.ptx
done
python3 triton_kernels.py

# Leave out this machine's folders.
sed -i -E 's|^(\s*\.file\s+[0-9]+\s+")[^"]*/|\1|' ./*.ptx
