#!/bin/sh
# Makes the binaries here from sample.cu, with CUDA 13.0. The readers' tests and fuzzer use them.
# version1.ckimage is `cukiln build sample.cu --target sm_80 --relocatable` of the first release,
# and is never made again. Nor is version2.ckimage, `cukiln build version2.ptx --target sm_90`, or
# version1_sm_90.ckimage, which the first release made likewise without the kernel `refused`; or
# version3.ckimage, `cukiln build version3.cu --target sm_80,sm_86,compute_89,sm_90a`.
set -e
cd "$(dirname "$0")"
both="-rdc=true -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=sm_90"
nvcc -rdc=true -arch=sm_90 -cubin sample.cu -o sample.cubin
nvcc -rdc=true -arch=sm_90 -lineinfo -cubin sample.cu -o lines.cubin
nvcc -rdc=true -arch=sm_90 -dlto -ltoir sample.cu -o sample.ltoir
nvcc $both -fatbin sample.cu -o zstd.fatbin -Xfatbin=-compress-all
nvcc $both -fatbin sample.cu -o lz4.fatbin -Xfatbin=-compress-all --compress-mode=speed
nvcc $both -fatbin sample.cu -o plain.fatbin --compress-mode=none
nvcc $both -c sample.cu -o a_name_longer_than_ar_allows.o
rm -f libsample.a
ar rcsD libsample.a a_name_longer_than_ar_allows.o
mv a_name_longer_than_ar_allows.o sample.o
