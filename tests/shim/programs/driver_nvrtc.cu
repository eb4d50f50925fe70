// NVRTC's output as a module, as a library and as the input of the driver's linker.
// nvcc: -lcuda -lnvrtc
#include <nvrtc.h>

#include <string>

#include "show.cuh"

/// PTX for a virtual architecture, and else a cubin.
std::string compile(const char* source, const char* target, const char* option) {
  nvrtcProgram program;
  const char* options[] = {target, option};
  size_t size = 0;
  nvrtcCreateProgram(&program, source, "source.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, 2, options) != NVRTC_SUCCESS) exit(1);
  nvrtcGetCUBINSize(program, &size);
  const bool is_ptx = size == 0;
  if (is_ptx) nvrtcGetPTXSize(program, &size);
  std::string code(size, '\0');
  (is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, code.data());
  nvrtcDestroyProgram(&program);
  return code;
}

void run(const char* label, CUfunction function) {
  int values[4];
  CUdeviceptr memory;
  void* arguments[] = {&memory};
  MUST(cuMemAlloc(&memory, sizeof values));
  MUST(cuLaunchKernel(function, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr));
  MUST(cuMemcpyDtoH(values, memory, sizeof values));
  MUST(cuMemFree(memory));
  print(label, values, 4);
}

int main() {
  const char* source = R"(
    __device__ int step = 3;
    __managed__ int base = 10;
    extern "C" __global__ void ramp(int* out) { out[threadIdx.x] = base + step * threadIdx.x; }
    extern "C" __global__ void other() {})";
  const std::string ptx = compile(source, "-arch=compute_90", "-std=c++17");
  const std::string cubin = compile(source, "-arch=sm_90", "-lineinfo");
  CUcontext context;
  CUmodule module, home;
  CUfunction function;
  CUlibrary library;
  CUkernel kernel;
  CUdeviceptr address;
  size_t size;
  unsigned count;
  int number = 5;
  MUST(cuInit(0));
  SHOW(cuModuleLoadData(&module, ptx.data()));
  SHOW(cuLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cuLibraryGetKernel(&kernel, library, "absent"));
  SHOW(cuLibraryGetKernel(&kernel, library, "ramp"));
  SHOW(cuKernelGetFunction(&function, kernel));
  SHOW(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000, kernel, 0));
  MUST(cuCtxCreate(&context, nullptr, 0, 0));

  SHOW(cuModuleLoadData(&module, ptx.data()));
  SHOW(cuModuleGetFunction(&function, module, "absent"));
  SHOW(cuModuleGetFunction(&function, module, "ramp"));
  SHOW(cuModuleGetGlobal(&address, &size, module, "absent"));
  SHOW(cuModuleGetGlobal(&address, &size, module, "step"));
  MUST(cuMemcpyHtoD(address, &number, size));
  run("module", function);
  SHOW(cuFuncGetModule(&home, function));
  VALUE(home == module);
  SHOW(cuModuleGetFunctionCount(&count, module));
  VALUE(count);
  SHOW(cuLaunchKernel(function, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, nullptr));
  SHOW(cuModuleUnload(module));

  SHOW(cuLibraryGetManaged(&address, &size, library, "step"));
  SHOW(cuLibraryGetManaged(&address, &size, library, "base"));
  *reinterpret_cast<int*>(address) = 100;
  run("library", reinterpret_cast<CUfunction>(kernel));
  SHOW(cuKernelGetFunction(&function, kernel));
  SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function));
  VALUE(number);
  SHOW(cuLibraryGetKernelCount(&count, library));
  VALUE(count);
  SHOW(cuLibraryUnload(library));

  std::string caller = compile(R"(__device__ int twice(int);
    extern "C" __global__ void call(int* out) { out[threadIdx.x] = twice(threadIdx.x); })",
                               "-arch=compute_90", "-rdc=true");
  std::string callee =
      compile("__device__ int twice(int x) { return 2 * x; }", "-arch=compute_90", "-rdc=true");
  CUlinkState link;
  void* image;
  MUST(cuLinkCreate(0, nullptr, nullptr, &link));
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "/absent.ptx", 0, nullptr, nullptr));
  MUST(cuLinkDestroy(link));
  MUST(cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string* unit : {&caller, &callee}) {
    SHOW(cuLinkAddData(link, CU_JIT_INPUT_PTX, unit->data(), unit->size(), "a", 0, 0, 0));
  }
  SHOW(cuLinkComplete(link, &image, &size));
  SHOW(cuModuleLoadData(&module, image));
  MUST(cuLinkDestroy(link));
  MUST(cuModuleGetFunction(&function, module, "call"));
  run("linked", function);
  SHOW(cuModuleLoadData(&module, caller.data()));
}
