// Two sources go through NVRTC and nvJitLink to a cubin, as PTX and as LTO IR.
// nvcc: -lnvrtc -lnvJitLink -lcuda
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>

const char* const sources[] = {
    "__device__ int scaled(int x);\n"
    "extern \"C\" __global__ void fill(int* out) { out[threadIdx.x] = scaled(threadIdx.x); }",
    "__device__ int factor = 3;\n"
    "__device__ int scaled(int x) { return factor * x + 1; }"};

std::string compiled(const char* source, bool is_lto) {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source, "part.cu", 0, nullptr, nullptr);
  const char* options[] = {"-arch=compute_90", "-rdc=true", "-dlto"};
  nvrtcCompileProgram(program, 2 + is_lto, options);
  size_t size = 0;
  (is_lto ? nvrtcGetLTOIRSize : nvrtcGetPTXSize)(program, &size);
  std::string code(size, 0);
  (is_lto ? nvrtcGetLTOIR : nvrtcGetPTX)(program, code.data());
  nvrtcDestroyProgram(&program);
  return code;
}

std::string linked(bool is_lto) {
  nvJitLinkHandle linker;
  const char* options[] = {"-arch=sm_90", "-lto"};
  nvJitLinkCreate(&linker, 1 + is_lto, options);
  for (const char* source : sources) {
    const std::string code = compiled(source, is_lto);
    const auto kind = is_lto ? NVJITLINK_INPUT_LTOIR : NVJITLINK_INPUT_PTX;
    nvJitLinkAddData(linker, kind, code.data(), code.size(), "part");
  }
  nvJitLinkComplete(linker);
  size_t size = 0;
  nvJitLinkGetLinkedCubinSize(linker, &size);
  std::string cubin(size, 0);
  nvJitLinkGetLinkedCubin(linker, cubin.data());
  nvJitLinkDestroy(&linker);
  return cubin;
}

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, 4 * sizeof(int));
  for (const bool is_lto : {false, true}) {
    cudaMemset(out, 0, 4 * sizeof(int));
    CUmodule module = nullptr;
    CUfunction fill = nullptr;
    const CUresult status = cuModuleLoadData(&module, linked(is_lto).data());
    cuModuleGetFunction(&fill, module, "fill");
    void* arguments[] = {&out};
    cuLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr);
    cuCtxSynchronize();
    printf("status %d: %d %d %d %d\n", status, out[0], out[1], out[2], out[3]);
  }
}
